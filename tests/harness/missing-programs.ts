import { ALL_TOOLS, findTool, MissingProgramError } from './tools';

/** `.ci/run` sets this, so that nothing is left out there. */
const programsAreRequired = () => Boolean(process.env.REQUIRE_PROGRAMS);

/** Finds or installs these programs, and gives the reason for each one that is still missing, by its name. */
export function provideTools(names = ALL_TOOLS): Record<string, string> {
  const missing = {};
  for (const name of names) {
    try {
      findTool(name);
    } catch (error) {
      if (!(error instanceof MissingProgramError)) throw error;
      missing[name] = error.reason;
    }
  }
  if (programsAreRequired() && Object.keys(missing).length > 0)
    throw new Error(`REQUIRE_PROGRAMS is set, so nothing may be left out.\n${describeMissing(missing)}`);
  return missing;
}

/** Says which programs are missing and why, and how to get them. */
export function describeMissing(missing: Record<string, string>) {
  const namesWith = (reason) => Object.keys(missing).filter((name) => missing[name] === reason);
  const reasons = [...new Set(Object.values(missing))];
  return [
    'These programs are missing:',
    ...reasons.map((reason) => `  ${namesWith(reason).join(', ')}: ${reason}`),
    'To get them, put them on PATH or in the folder that KUBEBUILDER_ASSETS names.',
    'Or install micromamba, mamba or conda, and run this command again: it then fetches what conda-forge has.',
  ].join('\n');
}
