import { withPrograms } from '../jest.shared.js';

export default { ...withPrograms, displayName: 'slow', testMatch: ['<rootDir>/tests/slow/**/*.test.ts'] };
