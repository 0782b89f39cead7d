import type { Requirement, SpelledRule } from '../model/rule';
import { buildRules, GRACE_NEEDS_DELETE } from './build-rules';
import { below, type KeyPath, type ReportProblem } from './problems';
import { FILE_KEYS, parseKeys, RULE_KEYS } from './schema';
import { parseYamlDocument } from './yaml-document';

export interface RulesFile {
  rules: SpelledRule[];
  namespaces?: string[];
  allNamespaces?: boolean;
  namespaceSelector?: Requirement[];
  excludeNamespaces?: string[];
}

export const MAX_RULES_FILE_MIB = 1;

function interpret(content: unknown, reportProblem: ReportProblem): RulesFile {
  const file = parseKeys(FILE_KEYS, content, reportProblem);
  if (!file) return { rules: [] };
  if (!('version' in file)) reportProblem(['version'], 'is missing: add "version: 1"');
  if (!('rules' in file)) reportProblem(['rules'], 'is missing: add a list of rules');
  if (file.namespaces && file.allNamespaces)
    reportProblem(['allNamespaces'], 'contradicts namespaces: keep one of the two');
  if (file.namespaces && file.namespaceSelector)
    reportProblem(['namespaceSelector'], 'contradicts namespaces: keep one of the two');
  const rules = (file.rules ?? []).flatMap((input, index) => {
    const reportRuleProblem = below(reportProblem, 'rules', index);
    const entry = parseKeys(RULE_KEYS, input, reportRuleProblem);
    const built = entry ? buildRules(entry, `rule-${index + 1}`, reportRuleProblem) : [];
    if (entry?.grace && built.length > 0 && !built.some(({ action }) => action === 'delete'))
      reportRuleProblem(['grace'], GRACE_NEEDS_DELETE);
    return built;
  });
  return { ...file, rules };
}

/** `rules[0].minAge`. */
function spell(path: KeyPath): string {
  return path
    .map((key, index) => (typeof key === 'number' ? `[${key}]` : `${index ? '.' : ''}${key.slice(0, 80)}`))
    .join('');
}

/** Reads a rules file. It can be used only if there are no problems, each of which has its line and key. */
export function parseRulesFile(text: string, fileName: string): { file: RulesFile; problems: string[] } {
  const document = parseYamlDocument(text);
  const found = [...document.problems];
  const reportProblem: ReportProblem = (path, message) =>
    found.push({ line: document.lineOf(path), path, message });
  const file = document.value === undefined ? { rules: [] } : interpret(document.value, reportProblem);
  const problems = found
    .sort((a, b) => a.line - b.line)
    .map(({ line, path, message }) =>
      [`${fileName}:${line}`, spell(path), message].filter(Boolean).join(': '),
    );
  return { file, problems };
}
