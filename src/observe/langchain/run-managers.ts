import { guarded } from '../../emit/diagnostics.ts';
import { type Fields, fieldsOf } from '../../fields.ts';
import { hiddenField } from '../hidden-field.ts';
import type { Wrap } from '../patcher.ts';
import { activeScope } from '../scope.ts';
import { callIn, type ModelCall } from './model-call.ts';

// Where the application has callbacks, or streams messages or events, LangChain makes a run manager for each model call.
// What it hands the application then comes from that manager, so we have to hear of it first.

const callOfManager = hiddenField<ModelCall>();

export const announcingCall: Wrap = (original) =>
  function (...args) {
    const call = callIn(activeScope());
    const started: Promise<Fields[]> = original.apply(this, args);
    const link = (managers: Fields[]): void => {
      const [manager, ...others] = managers;
      if (!call || !manager || others.length > 0) return;
      callOfManager.set(manager, call);
      call.linkRunId(String(manager.runId));
      // Tracers are classes. A handler that is written in place has its methods as fields.
      const hasTokenCallback = (manager.handlers as object[]).some((handler) =>
        Object.hasOwn(handler, 'handleLLMNewToken'),
      );
      if (hasTokenCallback) call.scope.request?.record.runDescribed(call.scope.id, { hasTokenCallback });
    };
    // LangChain handles the failure.
    if (call)
      started.then(
        (managers) => guarded('starting a run', () => link(managers)),
        () => {},
      );
    return started;
  };

/** Some adapters stream only through this. */
export const announcingToken: Wrap = (original) =>
  function (...args) {
    const call = callOfManager.get(this);
    if (call && !call.isFollowed)
      guarded("reading a model's chunk", () => call.announced(args[0], fieldsOf(args[5])?.chunk));
    return original.apply(this, args);
  };

export const announcingEnd: Wrap = (original) =>
  function (...args) {
    const call = callOfManager.get(this);
    if (call)
      guarded("reading a model's result", () => call.generated(args[0]?.generations?.[0]?.[0], args[0]?.llmOutput));
    return original.apply(this, args);
  };
