/** Calls back a player who waits in another tab or window. */

import { Topic } from "../state/topic.js";

const CHIME_HERTZ = 880;
const CHIME_SECONDS = 1;

let call = "";
/** @type {Topic<void>} */
const changes = new Topic();

/** What the tab's title says until the player is back. */
export const currentCall = () => call;
export const onCall = changes.on;

/** @param {string} text */
export function callPlayer(text) {
  if (!document.hidden) return;
  call = text;
  changes.tell();
  chime();
}

document.addEventListener("visibilitychange", () => {
  if (document.hidden) return;
  call = "";
  changes.tell();
});

function chime() {
  const audio = new AudioContext();
  const tone = new OscillatorNode(audio, { frequency: CHIME_HERTZ });
  const volume = new GainNode(audio);
  volume.gain.setValueAtTime(0.3, 0).exponentialRampToValueAtTime(0.001, CHIME_SECONDS);
  tone.connect(volume).connect(audio.destination);
  tone.addEventListener("ended", () => audio.close());
  tone.start();
  tone.stop(CHIME_SECONDS);
}
