/** A wire whose JSON is changed by `change`. For an event of a stream it may return several, or none. */
export function rewritten(wire, change) {
  const rewrite = (frames) =>
    frames.replace(/^data: (\{.*)\n\n/gm, (_, data) =>
      [change(JSON.parse(data), true)]
        .flat()
        .map((event) => `data: ${JSON.stringify(event)}\n\n`)
        .join(''),
    );
  return {
    contentType: wire.contentType,
    send: (content) => rewrite(wire.send(content)),
    fail: (message) => rewrite(wire.fail(message)),
    end: () => rewrite(wire.end()),
    whole: () => change(wire.whole(), false),
  };
}
