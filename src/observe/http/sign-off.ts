const SIGN_OFF = /^data: ?"?\[DONE\]|^event: ?(?:done|end)\b|"type": ?"(?:done|end|finish)"|"done": ?true/m;
const MAX_LENGTH = 512;

export function mayBeSignOff(write: unknown): write is string | Uint8Array {
  return (typeof write === 'string' || write instanceof Uint8Array) && write.length <= MAX_LENGTH;
}

/** Whether a write holds one of the events that streams usually end with. */
export function isSignOff(write: string | Uint8Array): boolean {
  return SIGN_OFF.test(typeof write === 'string' ? write : new TextDecoder().decode(write));
}
