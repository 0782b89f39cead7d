import { isRecord } from '../kube/objects';
import type { Requirement, SpelledRule } from '../model/rule';
import { someOf } from '../util/text';
import { buildRules, GRACE_NEEDS_DELETE } from './build-rules';
import { DEFAULT_PRESET } from './presets';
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

/** The values of the chart that a rules file does not have. */
export const CHART_KEYS = `dryRun events schedule suspend activeDeadlineSeconds successfulJobsHistoryLimit
  failedJobsHistoryLimit image serviceAccount rbac pushgateway webhook
  prometheusRule backup tests maxDeletes abortAbove clusterName dashboard timeZone
  fullnameOverride imagePullSecrets resources nodeSelector tolerations affinity
  priorityClassName podAnnotations podLabels podSecurityContext securityContext
  extraArgs extraEnv global enabled`.split(/\s+/);

/** Chart values are refused, since a run that ignored `dryRun` would delete. Their rules are still checked. */
function withoutChartValues(content: unknown, reportProblem: ReportProblem): unknown {
  if (!isRecord(content)) return content;
  const found = Object.keys(content).filter((key) => CHART_KEYS.includes(key));
  if (found.length === 0) return content;
  reportProblem(
    found.slice(0, 1),
    `this file has chart values (${someOf(found)}), which a rules file cannot have: check chart values with \`helm test\`, or give the rules a file of their own`,
  );
  if (!('version' in content)) return { version: 1, rules: content.rules ?? [{ preset: DEFAULT_PRESET }] };
  return Object.fromEntries(Object.entries(content).filter(([key]) => !found.includes(key)));
}

function interpret(content: unknown, reportProblem: ReportProblem): RulesFile {
  const file = parseKeys(FILE_KEYS, withoutChartValues(content, reportProblem), reportProblem);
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
