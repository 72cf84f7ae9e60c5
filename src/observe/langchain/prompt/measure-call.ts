import { billingFor } from '../../../derive/tokens/billing.ts';
import { guarded } from '../../../emit/diagnostics.ts';
import { nodeOf, type Run, type RunDetails } from '../../../record/runs.ts';
import type { LiveRequest } from '../../live-request.ts';
import { PrefixWatch } from '../../prefix-watch.ts';
import { measurePrompt, measureTools, type Target } from './measure-prompt.ts';
import { openingSystem } from './tally-messages.ts';
import { tallySentTools } from './tally-tools.ts';
import { toolSchemas } from './tool-schemas.ts';

const prefixes = new PrefixWatch();

/** What filled a call's prompt. `retrievals` is how many results the request had retrieved when the call began. */
export function measureCall(
  messages: readonly unknown[],
  target: Target,
  request: LiveRequest,
  retrievals: number,
  call: Run,
): RunDetails {
  const { countTokens, allTools } = request.options;
  const { model, provider, params, boundTools } = target;
  const retrieved = retrievals > 0 ? request.retrieved?.candidates.bind(request.retrieved, retrievals) : undefined;
  const billing = billingFor(model, provider);
  const tools = guarded('counting tokens', () => tallySentTools(target, billing));
  // Every agent's model node has the same name.
  const site = `${model} ${nodeOf(call)?.name} ${call.details.agent}`;
  return {
    prefixChange:
      tools &&
      guarded('comparing prompts', () =>
        prefixes.compare(site, { tools, system: openingSystem(messages, billing) }, billing.tokenizer),
      ),
    promptParts: guarded('counting tokens', () =>
      measurePrompt({ messages, model, provider, params, boundTools, retrieved, tools }, countTokens),
    ),
    toolsUnfiltered:
      allTools && guarded('counting allTools', () => measureTools(toolSchemas(allTools), target, countTokens)),
  };
}
