import { withPrograms } from '../jest.shared.js';

export default { ...withPrograms, displayName: 'e2e', testMatch: ['<rootDir>/tests/e2e/**/*.test.ts'] };
