/** @param {Uint8Array} message */
export function sha256(message: Uint8Array): Uint8Array<ArrayBuffer>;
/** @param {Uint8Array} key @param {Uint8Array} message */
export function hmac(key: Uint8Array, message: Uint8Array): Uint8Array<ArrayBuffer>;
