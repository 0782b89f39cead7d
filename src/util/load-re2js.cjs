// CommonJS, because only `require` loads a library on first use and without waiting.
exports.loadRe2js = () => require('re2js');
