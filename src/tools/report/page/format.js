// Formats the members of a pair as text.

/** @param {number} value */
export const formatNumber = (value) => String(Number.isInteger(value) ? value : Number(value.toPrecision(3)));

/**
 * @param {number} count
 * @param {string} noun in the singular
 */
export const formatCount = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;

/**
 * Returns the duration, the attempt count and the metrics, as far as `pair` has them.
 * @param {Pair} pair
 */
export function formatMeasurements(pair) {
  const parts = [];
  if (pair.duration_seconds) parts.push(`${formatNumber(pair.duration_seconds)} s`);
  if (pair.attempts) parts.push(formatCount(pair.attempts, 'attempt'));
  for (const [key, value] of Object.entries(pair))
    if (/_(levels|pixels)$/.test(key)) parts.push(`${key.replace('_', ' ')} ${formatNumber(value)}`);
  if (pair.flip) parts.push(`FLIP mean ${formatNumber(pair.flip.mean)}, max ${formatNumber(pair.flip.max)}`);
  return parts.join(' · ');
}

/**
 * Returns the reason for a failure, without the command output that it quotes.
 * @param {Pair} pair
 */
export function formatReason({flaky, reason, output}) {
  return (flaky ? 'flaky: ' : '') + (output ? reason.replace(`\n${output}`, '') : reason);
}
