use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE};
use incisor_model::Encoding;

use super::*;

const TOKEN: &str = "5f3a9c0d71e2b84466aa01fe";

fn secrets(variables: &[(&str, &str)]) -> Secrets {
    Secrets::new(variables.iter().map(|&(name, value)| (name.into(), value.into())))
}

#[track_caller]
fn check(name: &str, value: &str, cases: &[(&str, &str)]) {
    let secrets = secrets(&[(name, value)]);
    for (text, expected) in cases {
        let expected = expected.replace('§', &format!("[${name}]"));
        assert_eq!(secrets.redact(text.to_string()), expected);
        assert_eq!(secrets.redact(expected.clone()), expected, "a second time");
    }
}

#[test]
fn what_a_runner_or_a_mutant_leaves_of_a_token_goes() {
    let long = "x".repeat(300);
    let cases: [(&str, &str); 8] = [
        (&format!("expected 'Bearer{TOKEN}'"), "expected 'Bearer§'"),
        ("expected 'Bearer 5f3a…' to be ''", "expected 'Bearer §…' to be ''"),
        ("assert 'Bearer 5f3...01fe' == ''", "assert 'Bearer §...§' == ''"),
        ("got 9c0d71e2b8 instead", "got § instead"),
        (&TOKEN.to_uppercase(), "§"),
        (&format!("{long} 5f3a9"), &format!("{long} §")),
        ("5f3a\n[9 bytes left out]\n01fe", "§\n[9 bytes left out]\n§"),
        ("commit 5f3a is fine", "commit 5f3a is fine"),
    ];
    check("API_TOKEN", TOKEN, &cases);
    check("SOMETHING", TOKEN, &cases);
}

#[test]
fn a_value_goes_however_it_is_escaped() {
    let spellings = [
        r#"p\"w d/é\\&😀"#,
        r#"p\\\"w d/é\\\\&😀"#,
        r#"p\"w d\/\u00e9\\&\ud83d\ude00"#,
        r#"p"w d/\xc3\xa9\\&\xf0\x9f\x98\x80"#,
        "p%22w%20d%2F%C3%A9%5C%26%F0%9F%98%80",
        "p%22w+d/%c3%a9%5c%26%f0%9f%98%80",
        r"p&quot;w d/é\&amp;😀",
    ];
    for spelling in spellings {
        check("DB_PASSWORD", r#"p"w d/é\&😀"#, &[(&format!("<{spelling}>"), "<§>")]);
    }
}

#[test]
fn a_value_goes_wherever_it_starts_in_base64_and_as_what_its_base64_stands_for() {
    for value in ["hunter2", "a?b>c~d???", TOKEN] {
        let secrets = secrets(&[("PW", value)]);
        for (before, engine) in
            ["", "a:", "ab:", "abc:"].iter().zip([STANDARD, URL_SAFE].iter().cycle())
        {
            let redacted = secrets.redact(engine.encode(format!("{before}{value}")));
            let (start, end) = redacted.split_once("[$PW]").unwrap();
            assert!(start.len() <= (before.len() * 8).div_ceil(6) && end.len() <= 3, "{redacted}");
        }
    }
    check("BASIC_AUTH", "Ym9iOmh1bnRlcjI=", &[("as bob:hunter2.", "as §.")]);
}

#[test]
fn each_line_of_a_value_goes_from_a_diff() {
    let diff = "- first line of it\n- second one\n- Zq==\n+ ''";
    for value in ["first line of it\nsecond one\nZq==", r"first line of it\nsecond one\nZq=="] {
        check("PRIVATE_KEY", value, &[(diff, "- §\n- §\n- §\n+ ''")]);
    }
}

#[test]
fn a_password_within_a_value_goes_on_its_own_and_the_host_stays() {
    let url = "postgres://app:s3%40t@localhost:5432/shop";
    let cases = [(url, "§"), ("s3@t at localhost:5432", "§ at localhost:5432"), ("s3%40t", "§")];
    check("DATABASE_URL", url, &cases);
    check("CI_REPOSITORY_URL", "https://ci:a/b@c@host/x", &[("a/b@c", "§")]);
    check("CONNECTION", "Server=db;Password=k9x;", &[("k9x on db", "§ on db")]);
    check("CONFIG", r#"{"db": {"apiKey": "two words"}}"#, &[("two words", "§")]);
    check("HOOK", "https://host/x?id=1&token=k9x", &[("k9x https://host", "§ https://host")]);
}

#[test]
fn a_short_value_goes_if_its_name_sounds_secret() {
    for name in ["DB_PASS", "PGPASSWORD", "apiKey", "GITHUB_TOKEN", "npm_config__auth"] {
        check(name, "k9x", &[("Bearerk9x", "Bearer§")]);
    }
    check("PIN", "471", &[("471, not 14712", "§, not 14712")]);
    check("DB_PASSWORD", "password", &[("'password' of passwords", "'§' of passwords")]);
}

#[test]
fn any_other_value_goes_where_it_is_whole_or_cut_short() {
    let cases = [("to Jane Example", "to §"), ("'Jane Ex…'", "'§…'"), ("an example", "an example")];
    check("CUSTOMER", "Jane Example", &cases);
}

#[test]
fn everyday_values_leave_a_message_as_it_is() {
    let folder = std::env::temp_dir().display().to_string();
    let variables = [
        ("CI", "true"),
        ("AUTH_REQUIRED", "false"),
        ("SHLVL", "1"),
        ("MODE", "test"),
        ("APP_ENV", "production"),
        ("LANG", "en_US.UTF-8"),
        ("TOKEN_TTL", "3600"),
        ("GIT_AUTHOR_NAME", "Ann"),
        ("GITHUB_REF_NAME", "master"),
        ("EMPTY_SECRET", ""),
        ("PWD", &folder),
        ("PATH", "/nowhere/bin:node_modules/.bin"),
    ];
    let message = variables.map(|(_, value)| value).join(" ");
    assert_eq!(secrets(&variables).redact(message.clone()), message);
}

fn read(files: &[(&str, &[u8])]) -> Secrets {
    let folder = tempfile::tempdir().unwrap();
    for (path, bytes) in files {
        crate::write_atomically(&folder.path().join(path), bytes).unwrap();
    }
    Secrets::new(env_file::variables(&Tree::containing(folder.path(), &[]).unwrap()))
}

#[test]
fn an_env_file_is_read_however_it_is_written_and_saved() {
    let text = "\u{feff}A_KEY=a1a\n# a comment\nexport B_KEY = 'b 2' # why\nno assignment\n\
        C_KEY=\"c\\\"3\"\nD_KEY=d4d # why\nE_KEY=e#5\nF_KEY=\"f6f6\nf7f7\"\nG_KEY=g$8\n\
        H_KEY: h9h\nI_KEY=`i0i`\nJ_KEY=${OTHER:-j1j1}\nK_KEY='k2k\nL_KEY=é3é\n";
    let values = "a1a|b 2|c\"3|d4d|e#5|f7f7|g$8|h9h|i0i|j1j1|k2k|é3é";
    let labels: Vec<_> = ('A'..='L').map(|it| format!("[${it}_KEY]")).collect();
    for ending in ["\n", "\r\n", "\r"] {
        for encoding in [Encoding::Utf8, Encoding::Utf16Le, Encoding::Utf16Be] {
            let secrets = read(&[(".env", &encoding.encode(&text.replace('\n', ending)))]);
            assert_eq!(secrets.redact(values.into()), labels.join("|"), "{ending:?} {encoding:?}");
        }
    }
}

#[test]
fn env_files_count_in_every_package_but_not_as_templates_or_in_dependencies() {
    let secrets = read(&[
        (".gitignore", b".env*"),
        (".env.local", b"A=value-a"),
        ("packages/api/.env.test", b"B=value-b"),
        ("deploy/prod.env", b"C=value-c"),
        (".env.example", b"D=value-d"),
        ("node_modules/x/.env", b"E=value-e"),
    ]);
    let redacted = secrets.redact("value-a value-b value-c value-d value-e".into());
    assert_eq!(redacted, "[$A] [$B] [$C] value-d value-e");
}

#[test]
fn a_tool_s_complaint_is_redacted_and_its_answer_is_not() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(".env"), "PW=hunter2").unwrap();
    let args = ["-c", "cat .env; cat .env >&2"].map(Into::into).into();
    let dir = folder.path().into();
    let launch = crate::Launch { program: "sh".into(), args, dir, ..Default::default() };
    let captured = crate::capture(&launch, b"", std::time::Duration::from_secs(60)).unwrap();
    assert_eq!((&*captured.stderr, &*captured.stdout), ("PW=[$PW]", &b"PW=hunter2"[..]));
}
