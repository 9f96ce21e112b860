// A real OpenID provider, in which any login and password sign in. Usage: PORT
import { generateKeyPairSync } from "node:crypto";
import Provider from "oidc-provider";

const port = process.argv[2];
const url = `http://127.0.0.1:${port}`;
const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
const client = (client_id) => ({
  client_id,
  client_secret: "secret",
  redirect_uris: ["https://app.example/back"],
});

const provider = new Provider(url, {
  clients: [client("fivefold"), client("another")],
  jwks: { keys: [privateKey.export({ format: "jwk" })] },
  claims: { openid: ["sub", "name", "email"] },
  conformIdTokenClaims: false,
  pkce: { required: () => false },
  ttl: { IdToken: 3600 },
  findAccount: (_, sub) => ({
    accountId: sub,
    claims: () => ({ sub, name: sub.split("/")[0], email: "shared@example.com" }),
  }),
});

// As Azure's B2C and Entra's shared endpoints describe themselves.
const DISCOVERY = ".well-known/openid-configuration";
const anyTenant = `${url}/{tenantid}/v2.0`;
const key = (kid, issuer) => ({ ...publicKey.export({ format: "jwk" }), kid, issuer });
const documents = {
  [`/policy/${DISCOVERY}`]: { issuer: `${url}/`, jwks_uri: `${url}/jwks` },
  [`/common/${DISCOVERY}`]: { issuer: anyTenant, jwks_uri: `${url}/common/keys` },
  "/common/keys": { keys: [key("shared", anyTenant), key("own", `${url}/one/v2.0`)] },
};
provider.use((call, next) => (call.path in documents ? (call.body = documents[call.path]) : next()));

provider.listen(port, "127.0.0.1", () => {
  console.log("ready");
  console.log(JSON.stringify(privateKey.export({ format: "jwk" })));
});
