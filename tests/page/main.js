// Runs all tests of the report page in one browser. To save page loads, a test continues from the previous one's page
// unless it opens a report.
import './navigation.js';
import './grid.js';
import './viewer.js';
import './suite.js';
import './phone.js';
