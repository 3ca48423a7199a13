id: committed-secret
class: S16
band: deterministic
severity: high
engine: secrets
files:
  - "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte,py,rs,sh,bash}"
  - "*.{json,jsonc,json5,yml,yaml,toml,ini,cfg,conf,properties,tf,tfvars,env}"
  - "{.env.*,.envrc,.flaskenv,.npmrc,.pypirc,Dockerfile,Dockerfile.*,*.Dockerfile}"
  - "{*.pem,*.key,id_rsa,id_dsa,id_ecdsa,id_ed25519}"
resolution: Replace the secret, since the history keeps it, and read the new one from the environment.
canaries:
  - .env.production: DATABASE_URL=postgres://shop:made-up-Phrase-41@db.invalid/shop
  - config/production.json: '{"database": {"user": "shop", "password": "made-up-Phrase-41"}}'
  - compose.yml: |
      services:
        app:
          environment:
            JWT_SECRET: ${JWT_SECRET:-change-me}
  - maps.py: maps.configure(api_key="N0tAr3alK3yJu5tTh3Sh4pe0f1")
  - maps.js: |
      export function connect(maps) {
        return maps.connect({ apiKey: "N0tAr3alK3yJu5tTh3Sh4pe0f1", retries: 3 });
      }
anti-canaries:
  - .env: |
      DATABASE_URL=postgres://app:app@localhost/app
      API_KEY=
  - compose.yml: |
      services:
        app:
          environment:
            JWT_SECRET: ${JWT_SECRET:?}
  - maps.js: |
      export const options = { apiKey: process.env.MAPS_KEY, tokenHeader: "x-access-token" };
