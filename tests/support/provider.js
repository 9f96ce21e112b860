// A real OpenID provider, in which any login and password sign in. Usage: PORT
import { generateKeyPairSync } from "node:crypto";
import Provider from "oidc-provider";

const port = process.argv[2];
const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const client = (client_id) => ({
  client_id,
  client_secret: "secret",
  redirect_uris: ["https://app.example/back"],
});

new Provider(`http://127.0.0.1:${port}`, {
  clients: [client("fivefold"), client("another")],
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  claims: { openid: ["sub", "name", "email"] },
  conformIdTokenClaims: false,
  pkce: { required: () => false },
  ttl: { IdToken: (_, token) => (token.available.sub === "brief" ? 1 : 3600) },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, name: sub.split("/")[0], email: "shared@example.com" }),
  }),
}).listen(port, "127.0.0.1", () => console.log("ready"));
