import { Annotation, MessagesAnnotation, START, StateGraph } from '@langchain/langgraph';

export { into, replyWith } from '../../support/graphs.ts';

/** A state of messages and `fields`. A field whose name ends in `[]` is a list that nodes append to. */
export function stateOf(...fields) {
  const list = () => Annotation({ reducer: (all, added) => all.concat(added), default: () => [] });
  const channels = fields.map((field) => (field.endsWith('[]') ? [field.slice(0, -2), list()] : [field, Annotation()]));
  return Annotation.Root({ ...MessagesAnnotation.spec, ...Object.fromEntries(channels) });
}

/** A builder that starts at the first node and has no other edge. A node may be `[action, options]`. */
export function graphOf(state, nodes) {
  const builder = new StateGraph(state);
  for (const [name, node] of Object.entries(nodes)) builder.addNode(name, ...[node].flat());
  return builder.addEdge(START, Object.keys(nodes)[0]);
}

/** A builder with the nodes in a row. */
export function rowOf(state, nodes) {
  const names = Object.keys(nodes);
  return names.slice(1).reduce((builder, name, index) => builder.addEdge(names[index], name), graphOf(state, nodes));
}
