//! What the built-in rules make of code that looks like a defect, beside the defect itself.

use crate::catalog::built_in;
use crate::detect::detect;
use crate::{Detection, Settings, Sources, State, lay_out};

/// A line has the detectors that must report or `-`, and the files. `§` starts a file, whose name
/// comes first, and `¶` is a new line.
const CASES: &str = r#"
- §a.js function verify(c) { if (!config.secret) { setError("No"); return } if (!ok(c)) throw e }
- §a.js function verify(q, res) { if (!config.secret) { res.status(500).end(); return } if (!ok(q)) throw e }
- §a.py def verify(c):¶  if not settings.SECRET:¶    flash("No")¶    return¶  raise Bad()
fail-open §a.js function verify(c) { if (!config.secret) { console.error("No"); return } if (!ok(c)) throw e }
- §a.js function check(host, allowedHosts) { if (allowedHosts.length > 0) { if (!has(host)) throw new Forbidden() } }
fail-open §a.js function check(ip) { if (config.allowedIps.length > 0) { if (!has(ip)) throw new Forbidden() } }
- §a.js const words = { email: "label.email", newPassword: "label.new-password" }
- §a.js const errors = { email: "wrongEmailOrPassword", password: "wrongEmailOrPassword" }
- §a.js const PLACEHOLDERS = { JWT_SECRET: "secret_for_jwt" }
fallback-secret §a.js const KEYS = { JWT_SECRET: "secret_for_jwt" }
- §a.py def f(q):¶  name = q.get("name")¶  if not name:¶    name = "API Token"
- §a.js function makePassword() { const length = Math.random() * 9; return randomBytes(length) }
- §a.js function handleTestingRoutes(p) { return p.password || "Bulk123!" }
- §src/i18n/de.js export default { "oauth.client-secret": "Client-Secret" }
- §a.py def limit_password(name):¶  key = hashlib.sha1(name).hexdigest()¶  return Bucket.take(key)
weak-crypto §a.py def login(password):¶  Bucket.take()¶  return hashlib.sha1(password).hexdigest()
- §a.py app.run(debug=True, host="127.0.0.1")
- §s/base.py SECRET_KEY = "k9$h3!vb"§s/prod.py SECRET_KEY = env("SECRET_KEY")
- §s/base.py SECRET_KEY = "k9$h3!vb"§s/prod.py try:¶  SECRET_KEY = read()¶except E:¶  SECRET_KEY = make()
fallback-secret §s/base.py SECRET_KEY = "k9$h3!vb"§s/prod.py SECRET_KEY = env("KEY", SECRET_KEY)
fallback-secret §s/base.py SECRET_KEY = "k9$h3!vb"§s/prod.py if given:¶  SECRET_KEY = given
fallback-secret §a.ts class A {¶async f<K extends keyof import("./b").B>(¶k: K,¶): Promise<K[]> {¶return (process.env.JWT_SECRET as string) ?? "dev"¶}¶}
fallback-secret §a.ts interface B<in out T> {¶a: import("./b").C<T>[]¶}¶const r = sql<{ a: 1 }>`¶`, k = process.env.JWT_SECRET || "dev"
fallback-secret §a.py def f():¶    a = (b.¶c)¶    return os.getenv("JWT_SECRET", "dev")
"#;

#[test]
fn defects_are_told_from_what_resembles_them() {
    let all = built_in(&Settings::default()).unwrap();
    let rules: Vec<_> = all.iter().map(|it| &**it).filter(|it| it.rules().is_some()).collect();
    let wrong = CASES.trim().lines().filter_map(|case| {
        let (expected, files) = case.split_once(" §").unwrap();
        let files = files.split('§').map(|file| file.split_once(' ').unwrap());
        let folder = lay_out(files.clone().map(|(path, text)| (path, text.replace('¶', "\n"))));
        let (folder, scope) = (folder.unwrap(), files.map(|(path, _)| path.into()).collect());
        let mut found = Vec::new();
        for Detection { state, findings, .. } in
            detect(&rules, &Sources::new(folder.path(), Vec::new(), scope))
        {
            assert_eq!(state, State::Ran, "{case}");
            found.extend(findings.into_iter().map(|finding| finding.id));
        }
        (found.join(",") != expected.trim_matches('-')).then(|| format!("{found:?} in {case}"))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}
