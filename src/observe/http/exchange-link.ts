import type { Exchange } from './exchange.ts';

class Adopter {
  constructor(message: object) {
    // biome-ignore lint/correctness/noConstructorReturn: a subclass then puts its private fields on the object returned.
    return message;
  }
}

/**
 * Links a request or a response to its exchange, by a private field that the application cannot see. A `WeakMap` would
 * keep every exchange, and the spans that it leads to, alive until the next full collection.
 */
export class ExchangeLink extends Adopter {
  readonly #exchange: Exchange;

  private constructor(message: object, exchange: Exchange) {
    super(message);
    this.#exchange = exchange;
  }

  static set(message: object, exchange: Exchange): void {
    if (!(#exchange in message)) new ExchangeLink(message, exchange);
  }

  static get(message: object): Exchange | undefined {
    return #exchange in message ? message.#exchange : undefined;
  }
}
