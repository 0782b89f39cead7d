import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';

/** A folder of `src` imports only from those before it, types included. */
const FOLDERS = 'util cel kube model config backup read decide act output scan cli'.split(' ');

/** `decide` does no I/O, so it gets no module that could. */
const IMPURE = '^node:|^\\.\\./(config|backup|read|kube/(?!kinds|objects)|util/read-text)';

const HARD_TO_READ = Object.entries({
  'VariableDeclarator[id.type="ArrayPattern"][init.type="ArrayExpression"]': 'Declare each name by itself.',
  'AssignmentExpression:not(ExpressionStatement > *, ForStatement > *)': 'Assign in a statement of its own.',
  'SpreadElement > ObjectExpression.argument': 'Write the properties.',
  'TSAsExpression > CallExpression[callee.object.name="Object"][callee.property.name="assign"]':
    'Write a typed literal.',
}).map(([selector, message]) => ({ selector, message }));

function importsOf(folder, index) {
  const later = FOLDERS.slice(index + 1);
  const patterns = [
    {
      regex: `^(\\.\\./)+(${[...later, 'scripts', 'tests'].join('|')})/`,
      message: `The order of the folders is ${FOLDERS.join(', ')}. Each imports only from those before it.`,
    },
    ...(folder === 'decide' ? [{ regex: IMPURE, message: 'decide does no I/O.' }] : []),
  ];
  return { files: [`src/${folder}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  globalIgnores(['dist', 'coverage', 'reports', '.stryker-tmp']),
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.ts', 'scripts/**/*.ts'],
    extends: [typescript.configs.strictTypeChecked, typescript.configs.stylisticTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': 'error',
      'no-duplicate-imports': 'error',
      // Each `?.` and `??` counts as a branch.
      complexity: ['error', { max: 12, variant: 'modified' }],
      'no-nested-ternary': 'error',
      'no-restricted-syntax': ['error', ...HARD_TO_READ],
    },
  },
  {
    // Tests carry no annotations, so of the type-aware rules they get the one that finds a lost `await`.
    files: ['tests/**/*.ts'],
    extends: [typescript.configs.recommended],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/no-floating-promises': 'error',
      '@typescript-eslint/no-explicit-any': 'off',
    },
  },
  FOLDERS.map(importsOf),
);
