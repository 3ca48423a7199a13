//! Code that is long, deep, circular or broken.

use incisor_flow::{Analysis, Libraries};

use crate::analysis;

fn of_script(code: String) -> Analysis {
    analysis(&[("a.js".into(), code)].into(), &Libraries::built_in())
}

#[test]
fn long_chains_are_followed_to_their_end() {
    const LINKS: usize = 3_000;
    let chain = |link: fn(usize) -> String| (0..LINKS).map(link).collect::<String>();
    let calls = chain(|n| format!("function f{n}(x) {{ return f{}(x) }}\n", n + 1));
    let classes = chain(|n| format!("class C{} extends C{n} {{}}\n", n + 1));
    let tests = chain(|n| format!("if (x.length === {n}) y = x + {n};\n"));
    for code in [
        format!("{calls} function f{LINKS}(x) {{ return x }} (req, res) => eval(f0(req.body))"),
        format!(
            "class C0 {{ run(x) {{ eval(x) }} }} {classes}; (req, res) => new C{LINKS}().run(req.body)"
        ),
        format!("(req, res) => {{ let y, x = req.body; {tests} eval(y) }}"),
    ] {
        let found = of_script(code);
        assert_eq!((found.flows.len(), found.faults.len()), (1, 0), "{:?}", found.faults);
    }
}

#[test]
fn a_file_that_cannot_be_followed_is_a_fault() {
    let tangle: String = (0..2_500).map(|n| format!("v{n} === 1 && ")).collect();
    let names: Vec<_> = (0..2_500).map(|n| format!("v{n}")).collect();
    for (code, why) in [
        ("function (".into(), "does not parse"),
        (format!("({}) => {tangle} 1", names.join(",")), "too tangled"),
    ] {
        let faults = of_script(code).faults;
        assert!(faults.len() == 1 && faults[0].why.contains(why), "{faults:?}");
    }
}

/// Whatever stands between them, a plain use of the request is found, and a constant is not.
#[test]
fn random_code_around_a_flow_changes_nothing() {
    let statements = [
        "a = b",
        "b = a.x",
        "a.x = b",
        "a[b] = a",
        "b = [a, ...b]",
        "a = { ...a, b }",
        "b = f(a)",
        "a = f.call(b, a)",
        "a = new f(...b)",
        "b = a.map(f)",
        "a = () => b",
        "a.prototype = b",
        "a += b",
        "Object.assign(a, b)",
        "[a, b] = b",
        "b = class extends a {}",
    ];
    let frames = [
        "if (a === b) { # }",
        "while (a) { #; if (b) break }",
        "try { # } catch { a = b }",
        "for (const k in a) { #; continue }",
        "switch (a) { case 1: #; default: }",
        "f(() => { # })",
    ];
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..150 {
        let mut body = String::from("#");
        for _ in 0..random.usize(1..12) {
            let statement = format!("{}; #", statements[random.usize(..statements.len())]);
            let frame = format!(
                "{}; #",
                frames[random.usize(..frames.len())].replace('#', &statement.replace('#', ""))
            );
            body = body.replace('#', if random.bool() { &statement } else { &frame });
        }
        let code = format!(
            "function f(a, b) {{ return f(b, a) || a }}
            (req, res) => {{ let a = {{}}, b = f, c = req.body, d = '1'; {}
            eval(d);
            eval(c) }}",
            body.replace('#', "")
        );
        let found = of_script(code.clone());
        let lines: Vec<_> = found.flows.iter().map(|it| it.steps.last().unwrap().line).collect();
        assert_eq!((lines, found.faults.len()), (vec![4], 0), "{code}");
    }
}
