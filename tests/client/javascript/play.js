// Plays a duel to its end while another client watches it. It runs in Node and in a page.
export async function play(Client, url, inMidGame) {
  const [ann, bob] = [new Client(url), new Client(url)];
  const seats = { [(await ann.joinAsGuest()).id]: ann, [(await bob.joinAsGuest()).id]: bob };
  let game = await bob.acceptInvitation((await ann.invite("general", { key: "мой ключ" })).id);
  const watched = [];
  const watching = (async () => {
    for await (const event of bob.watchGame(game.id)) watched.push(event.version);
  })();
  for (let turn = 0; game.status === "playing"; turn++) {
    if (turn === 3) await inMidGame();
    const mover = seats[game.turn.player];
    await mover.roll(game.id);
    game = await mover.roll(game.id, { hold: [3, 0] });
    game = await mover.score(game.id, Object.keys(game.turn.options)[0], { crossOff: true });
  }
  await watching;
  ann.close();
  bob.close();
  return { game, watched };
}
