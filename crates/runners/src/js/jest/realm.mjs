// Puts the global object of a kept environment back as it was: its globals, their prototypes, and the page.

import { savePage } from "../page.mjs";
import { Properties } from "../properties.mjs";

const TIMERS = {
  setTimeout: "clearTimeout",
  setInterval: "clearInterval",
  setImmediate: "clearImmediate",
  requestAnimationFrame: "cancelAnimationFrame",
};

export class Realm {
  /** @type {(() => void)[]} */
  #undo = [];
  #hasRequested = false;
  #restorePage;
  #properties;
  /** @type {[any, string][]} Such as `window.onload`, which a setter keeps out of sight. */
  #handlers = [];

  /** @param {any} realm @param {object[]} more Further objects that tests may change. */
  constructor(realm, more) {
    for (const [start, stop] of Object.entries(TIMERS)) {
      const clear = realm[stop];
      if (clear) watch(realm, start, (timer) => this.#undo.push(() => clear(timer)));
    }
    if (realm.document) this.#watchPage(realm);
    this.#restorePage = savePage(realm);
    const values = Reflect.ownKeys(realm).map((key) => Reflect.getOwnPropertyDescriptor(realm, key)?.value);
    const types = values.filter((value) => typeof value === "function");
    const { Intl, JSON, Math, Reflect: reflect, crypto, document, history, navigator, performance, process } = realm;
    const others = [Intl, JSON, Math, reflect, crypto, document, history, navigator, performance, process, process.env];
    const objects = [realm, ...types, ...types.map((type) => type.prototype), ...others, ...more];
    this.#properties = new Properties(new Set(objects.filter((it) => it === Object(it))));
  }

  /** @returns {boolean} Whether everything could be put back. */
  restore() {
    const { stuck } = this.#properties.restore();
    for (const undo of this.#undo.splice(0)) undo();
    for (const [target, name] of this.#handlers) if (target[name]) target[name] = null;
    return stuck.length === 0 && !this.#hasRequested && this.#restorePage();
  }

  /** @param {any} page */
  #watchPage(page) {
    const { document, EventTarget, MutationObserver, XMLHttpRequest } = page;
    const lasting = [page, document, document.documentElement, document.head, document.body];
    // Jest gives the window a method of its own.
    for (const owner of [EventTarget.prototype, page]) {
      watch(owner, "addEventListener", (_, args, target = page) => {
        if (lasting.includes(target)) this.#undo.push(() => target.removeEventListener(...args));
      });
    }
    watch(MutationObserver.prototype, "observe", (_, __, observer) => this.#undo.push(() => observer.disconnect()));
    watch(XMLHttpRequest.prototype, "send", () => (this.#hasRequested = true));
    for (const target of [page, document, document.body]) {
      for (const name in target) if (name.startsWith("on")) this.#handlers.push([target, name]);
    }
  }
}

/** @param {any} owner @param {string} name @param {(result: any, args: any[], receiver: any) => void} report */
function watch(owner, name, report) {
  owner[name] = new Proxy(owner[name], {
    apply(method, receiver, args) {
      const result = Reflect.apply(method, receiver, args);
      report(result, args, receiver);
      return result;
    },
  });
}
