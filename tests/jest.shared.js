const ESM_ONLY = [
  '@exodus',
  '@marcbachmann',
  '@noble',
  '@scure',
  'age-encryption',
  'chalk',
  'p-limit',
  'yocto-queue',
];

/** Jest runs CommonJS, so the source and the packages that ship only as modules are compiled to it. */
export const shared = {
  testEnvironment: 'node',
  rootDir: '../..',
  transform: { '\\.[jt]s$': ['@swc/jest', { jsc: { target: 'es2022', parser: { syntax: 'typescript' } } }] },
  transformIgnorePatterns: [`/node_modules/(?!(${ESM_ONLY.join('|')})/)`],
  modulePathIgnorePatterns: ['<rootDir>/.stryker-tmp'],
};

/** For the tests that run the built CLI, a control plane and other programs. */
export const withPrograms = {
  ...shared,
  testEnvironment: '<rootDir>/tests/jest/environment.js',
  setupFilesAfterEnv: ['<rootDir>/tests/jest/empty-namespaces.ts'],
  globalSetup: '<rootDir>/tests/jest/setup.ts',
  globalTeardown: '<rootDir>/tests/jest/teardown.ts',
};
