import { guarded } from '../../../emit/diagnostics.ts';
import type { RunDetails } from '../../../record/runs.ts';
import type { LiveRequest } from '../../live-request.ts';
import { measurePrompt, measureTools, type Target } from './measure-prompt.ts';
import { toolSchemas } from './tool-schemas.ts';

/** What filled a call's prompt. `retrievals` is how many results the request had retrieved when the call began. */
export function measureCall(
  messages: readonly unknown[],
  target: Target,
  request: LiveRequest,
  retrievals: number,
): RunDetails {
  const { countTokens, allTools } = request.options;
  const { model, provider, params } = target;
  const retrieved = retrievals > 0 ? request.retrieved?.candidates.bind(request.retrieved, retrievals) : undefined;
  return {
    promptParts: guarded('counting tokens', () =>
      measurePrompt({ messages, model, provider, params, retrieved }, countTokens),
    ),
    toolsUnfiltered:
      allTools && guarded('counting allTools', () => measureTools(toolSchemas(allTools), target, countTokens)),
  };
}
