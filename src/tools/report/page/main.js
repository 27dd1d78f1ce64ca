// The entry point of the report page.
import {initAcceptSelection} from 'page/accept_selection.js';
import {initControls} from 'page/controls.js';
import {showGroups} from 'page/grid.js';
import {initKeyboardInput} from 'page/keyboard_input.js';
import {initNavigation} from 'page/navigation.js';
import {initPointerInput} from 'page/pointer_input.js';
import {showSequences} from 'page/sequences.js';
import {showSummary} from 'page/summary.js';

showSummary();
showSequences();
showGroups();
initAcceptSelection();
initControls();
initPointerInput();
initKeyboardInput();
initNavigation();
