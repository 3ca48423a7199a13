//! Credentials in each kind of file, beside what only looks like one. The keys are made at run time.

use super::Mask;
use super::detector::ID;
use super::scrub;
use super::tests::{MIXED, random};
use crate::catalog::built_in;
use crate::sample::tests::run_on_sample;
use crate::{Settings, State};

/// A line has a file's name, what must be found or `-`, and the file's text. `¶` is a new line, `§`
/// a random key, and `«` and `»` are the markers of a private key.
const CASES: &str = r#"
a.js private-key const k = "«\r\n§§\r\n»"
a.py private-key K = ("«\n"¶  "§§\n"¶  "»")
certs/server.key private-key «¶§§¶»
account.json private-key {"private_key": "«\n§§\n»\n"}
certs/localhost.key - «¶§§¶»
a.js - const pem = "«\n" + body + "\n»"
a.js issued-token login("ghp_§0a1b")
scripts/a.sh issued-token curl -u sk_live_§: https://pay.invalid
.env.template issued-token TOKEN=ghp_§0a1b
a.js - const hint = "ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx", tag = "sk-loadingspinnerforthelist"
a.js api-key const apiKey = "§"
a.ts api-key const MAPS_KEY: string =¶  '§'
a.py api-key maps.configure(api_key="§")
a.rs api-key const API_TOKEN: &'static str = "§";
a.js api-key mail.setApiKey("§")
a.js api-key fetch(url, { headers: { Authorization: "Bearer §" } })
a.js api-key request.setHeader("x-api-key", "§")
a.js api-key fetch(`https://weather.invalid/v1?q=${city}&api_key=§`)
a.js password const password = "§"
a.js - const key = "§", siteKey = "§", publicKey = "§", token = "pk_live_§"
a.js - start({ apiKey: "§", authDomain: "shop.invalid" })
a.js - const apiKey = "YOUR_API_KEY_GOES_HERE", TOKEN_KEY = "application.session.token2"
a.js - const rules = { password: "required|min:8|max:64" }, passwordKey = "Settings2Password3"
a.d.ts - interface Env {¶  JWT_SECRET: string;¶}
a.py address fetch("https://shop:mauve-Otter-41@files.invalid/a")
a.py - fetch(f"https://{user}:{word}@files.invalid"), "https://user:password@host.invalid"
.env.production address DATABASE_URL=postgres://shop:mauve-Otter-41@db.invalid/shop
.env password,signing-secret export DB_PASSWORD='mauve-Otter-41' # ours¶JWT_SECRET=change-me
.env - DB_PASSWORD=¶PORT=3000¶# JWT_SECRET=change-me¶URL=postgres://app:app@localhost/app
.env password,address DB_PASSWORD=MySecret-mauve-41¶URL=mysql://shop:mauve@db.invalid/shop
a.py api-key API_KEY = "live-8Hq2-mauve-Zx91"
.env.development api-key JWT_SECRET=§¶DB_PASSWORD=mauve-Otter-41¶MAIL_API_KEY=§
.env.dist - JWT_SECRET=change-me¶API_KEY=§
config/production.json password {"database": {"user": "shop", "password": "mauve-Otter-41"}}
config/default.json signing-secret {"jwt": {"secret": "shhh-quiet"}, "password": "DB_PASSWORD"}
appsettings.json password {"Shop": "Server=db;User Id=shop;Password=mauve-Otter-41;"}
config/database.yml password main:¶  password: mauve-otter-lantern¶other:¶  password: <%= ENV["P"] %>
app.properties fallback spring.datasource.password=${DB_PASSWORD:mauve}
settings.toml api-key [mail]¶api_key = "§"
k8s/app.yaml password env:¶- name: DB_PASSWORD¶  value: mauve-Otter-41
k8s/app.yaml - existingSecret: shop-db-2¶secret: shop-tls¶password: "{{ .Values.password }}"
Dockerfile signing-secret ENV SESSION_SECRET=change-me
.npmrc api-key //registry.invalid/:_authToken=§
compose.yml fallback environment:¶  JWT_SECRET: ${JWT_SECRET:-change-me}
compose.yml fallback environment:¶  - "DB_PASSWORD=${WORD-postgres}"
compose.yml password environment:¶  - ADMIN_PASSWORD=admin
compose.yml - environment:¶  JWT_SECRET: ${JWT_SECRET:?set it}¶  POSTGRES_PASSWORD: postgres
compose.prod.yml password environment:¶  POSTGRES_PASSWORD: postgres
compose.dev.yml - environment:¶  JWT_SECRET: ${JWT_SECRET:-change-me}
locales/de.json - {"password": "Passwort2", "secret": "Geheimnis"}
package.json - {"dependencies": {"jsonwebtoken": "9.0.2", "generate-password": "1.7.1-beta.12"}}
"#;

fn filled(text: &str, key: &str) -> String {
    let marker = |word| format!("-----{word} RSA PRIVATE KEY-----");
    let text = text.replace('«', &marker("BEGIN")).replace('»', &marker("END"));
    text.replace('¶', "\n").replace('§', key)
}

#[test]
fn credentials_are_told_from_what_resembles_them_and_are_never_shown() {
    let all = built_in(&Settings::default()).unwrap();
    let detector = all.iter().find(|it| it.about().id == ID).unwrap();
    let wrong = (0..).zip(CASES.trim().lines()).filter_map(|(seed, case)| {
        let [path, expected, text] = case.splitn(3, ' ').collect::<Vec<_>>().try_into().unwrap();
        let key = random(seed, 32, MIXED);
        let mut text = filled(text, &key);
        let detection = run_on_sample(&**detector, &[(path.into(), text.clone())].into()).unwrap();
        assert_eq!(detection.state, State::Ran, "{case}");
        if expected != "-" && !path.contains("env") {
            let (said, sent) = (format!("{:?}", detection.findings), scrub(&text).0);
            Mask::new(path, &text, [].into_iter()).apply(&mut text);
            assert!(![&said, &sent, &text].iter().any(|it| it.contains(&key)), "{case}");
            assert!(![&said, &text].iter().any(|it| it.contains("mauve")), "{case}");
        }
        let found: Vec<_> = detection.findings.into_iter().filter_map(|it| it.subject).collect();
        (found.join(",") != expected.trim_matches('-')).then(|| format!("{found:?} in {case}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}
