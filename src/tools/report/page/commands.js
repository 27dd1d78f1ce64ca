// Shell commands, each with a button that copies it.
import {addElement} from 'page/elements.js';

/**
 * Appends a term and its definition to `list`.
 * @param {HTMLElement} list
 * @param {string} label
 * @param {string} command
 */
export function addCommand(list, label, command) {
  addElement(list, 'dt', {textContent: label});
  const definition = addElement(list, 'dd', {className: 'command'});
  const button = addElement(definition, 'button', {textContent: 'copy'});
  const code = addElement(definition, 'code', {textContent: command});
  // navigator.clipboard is missing where CI serves the page over plain HTTP.
  button.onclick = () => {
    getSelection()?.selectAllChildren(code);
    button.textContent = document.execCommand('copy') ? 'copied' : 'selected';
  };
}

/** @param {Pair} pair */
export const isAcceptable = (pair) => Boolean(pair.accept_prefix && pair.accept_argument);

/**
 * Returns the command that accepts all of `pairs`, which must be acceptable. Their arguments are already quoted.
 * @param {Pair[]} pairs
 */
export function formatAcceptCommand(pairs) {
  return [...Map.groupBy(pairs, (pair) => pair.accept_prefix)]
    .map(([prefix, members]) => [prefix, ...new Set(members.map((pair) => pair.accept_argument))].join(' '))
    .join(' && ');
}
