export class Emitter<Events> {
  readonly #listeners: { [K in keyof Events]?: Set<(value: Events[K]) => void> } = {};

  /** Adds a listener, and returns the function that removes it. */
  on<K extends keyof Events>(name: K, listener: (value: Events[K]) => void): () => void {
    const listeners = (this.#listeners[name] ??= new Set<(value: Events[K]) => void>());
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  /** What a listener throws is reported as uncaught, and does not fail the action that it heard of. */
  emit<K extends keyof Events>(name: K, value: Events[K]): void {
    for (const listener of [...(this.#listeners[name] ?? [])]) {
      try {
        listener(value);
      } catch (error) {
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
