import { createAgent, llmToolSelectorMiddleware, piiMiddleware } from 'langchain';
import { byInvoke, byUpdates } from '../parts/readers.ts';
import { calls, decides, says } from '../parts/replies.ts';
import { searchTool, slowTool } from '../parts/shop.ts';
import type { Shape } from '../shape.ts';

const receiptFor = (address) => `I sent the receipt to ${address} a moment ago.`;
const RAIN_AHEAD = 'Bergen expects 38 mm of rain tomorrow. The Ridge can take far more than that, so pack it.';

export default [
  {
    name: "PII middleware redacts an email address in the agent's short reply",
    format: 'text',
    truth: { text: receiptFor('[REDACTED_EMAIL]'), shownAt: 860, model: 'agent' },
    build({ model }) {
      const address = 'maren.olsen@example.com';
      return byInvoke(
        createAgent({
          model: model('agent', calls('send_receipt', 230), says(receiptFor(address), 260, 180)),
          tools: [slowTool('send_receipt', 190, `Sent to ${address}`)],
          middleware: [piiMiddleware('email', { strategy: 'redact', applyToOutput: true })],
        }),
      );
    },
  },
  {
    name: "a small model selects the tools before each of the agent's turns, read by updates",
    format: 'ndjson',
    truth: { text: RAIN_AHEAD, shownAt: 1360, model: 'agent' },
    build({ model }) {
      const selector = model('selector', decides({ tools: ['get_forecast'] }, 140));
      const agent = createAgent({
        model: model('agent', calls('get_forecast', 240, { query: 'Bergen' }), says(RAIN_AHEAD, 280, 350)),
        tools: [searchTool(100), slowTool('get_forecast', 210, 'Rain, 38 mm'), slowTool('find_shop', 80, 'Bryggen 4')],
        middleware: [llmToolSelectorMiddleware({ model: selector, maxTools: 1 })],
      });
      return byUpdates(agent, (update) => update.model_request?.messages.at(-1).text);
    },
  },
] satisfies Shape[];
