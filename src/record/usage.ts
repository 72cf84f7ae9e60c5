/** Counts that a provider reported. What it did not report is left out. */
export interface Usage {
  /** With cached tokens. */
  input?: number | undefined;
  output?: number | undefined;
  cacheRead?: number | undefined;
  cacheCreation?: number | undefined;
  reasoning?: number | undefined;
  /** The part of an image call's input that was images. */
  imageTokens?: number | undefined;
}
