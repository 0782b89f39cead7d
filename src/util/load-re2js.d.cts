import type * as re2js from 're2js' with { 'resolution-mode': 'import' };

export function loadRe2js(): typeof re2js;
