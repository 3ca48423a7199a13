const crypto = require("node:crypto");

function invalidGrant() {
  return Object.assign(new Error("invalid_grant"), { status: 400 });
}

async function grantTokens({ codes, tokens }, client, params) {
  const filter = {
    digest: crypto.createHash("sha256").update(String(params.code)).digest("hex"),
    clientId: client.id,
    redirectUri: String(params.redirect_uri),
    expiresAt: { $gt: new Date() },
    redeemed: false,
  };
  const grant = await codes.findOne(filter);
  if (!grant) throw invalidGrant();

  const issued = await tokens.issue({ userId: grant.userId, clientId: client.id, scope: grant.scope });
  await codes.updateOne({ _id: grant._id }, { $set: { redeemed: true } });
  return { access_token: issued.value, token_type: "Bearer", expires_in: issued.seconds };
}

module.exports = { grantTokens };
