use super::*;

/// The mutant's text is between `«` and `»`.
fn is_endless(path: &str, marked: &str) -> bool {
    let (before, rest) = marked.split_once('«').unwrap();
    let (replacement, after) = rest.split_once('»').unwrap();
    let (at, text) = (before.len() as u32, format!("{before}?{after}"));
    crate::code_blocks(path, &format!("{before}{replacement}{after}")).unwrap();
    let (span, replacement) = (Span::new(at, at + 1), replacement.into());
    let mutation = Mutation { span, replacement, operator: "", item: "".into(), ignored: None };
    endless_loop(path, &text, &mutation).is_some()
}

fn js(body: &str) -> bool {
    is_endless("a.ts", &format!("let far = 0; async function f(n, s, a) {{ {body} }}"))
}

fn python(body: &str) -> bool {
    is_endless("a.py", &format!("def f(i, n, s):\n    {}\n", body.replace('\n', "\n    ")))
}

#[test]
fn javascript_loops_that_cannot_end() {
    for body in [
        "do { g(); } while («true»);",
        "while (true) { if («false») break; g(() => { return; }); }",
        "for (;;) { «g()»; switch (n) { case 1: break; } for (const x of a) break; }",
        "for (let i = 0; i < s.length; «i--») a.push(s.charCodeAt(i));",
        "for (let i = n; 0 <= i; «i += 4») g(i);",
        "while (n > 0 && s) «{}»",
        "while (n < far) { «n *= 1»; }",
    ] {
        assert!(js(body), "{body}");
    }
}

#[test]
fn javascript_loops_that_may_end() {
    for body in [
        "while («true») { if (g()) break; }",
        "while («true») { if (g()) return; }",
        "outer: for (const x of a) while («true») for (;;) continue outer;",
        "while («true») await g();",
        "try { while («true») g(); } catch {}",
        "while (true) g(() => «1»);",
        "«g()»; while (true);",
        "for (let i = «1»; i < n; i--);",
        "for (let i = 0; i «>» n; i++);",
        "do «{}» while (n > 0);",
        "for (let i = 0; i < n; «i--») i += 2;",
        "for (let i = 0; i < n; «i--») [n] = a;",
        "for (let i = 0; i < n; «i--») (n as any) -= 2;",
        "for (let i = 0; i < i + n; «i--»);",
        "for (let i = 0; i < n; «i -= s»);",
        "for (let i = 0; i < a.length; «i--») a.pop();",
        "for (let i = 0; i < a.length; «i--») g(a);",
        "for (let i = 0; i < a.length; «i--») a.length = 0;",
        "while (a.length) «g()»;",
        "while (g()) «{}»",
        "while (this.at < n) «g()»;",
        "while (far < n) «g()»;",
        "const next = () => n--; while (n > 0) «next()»;",
    ] {
        assert!(!js(body), "{body}");
    }
}

#[test]
fn python_loops_that_cannot_end() {
    for body in [
        "while «True»:\n    g()",
        "while True:\n    if «False»:\n        return\n    for x in s:\n        break",
        "while i < len(s):\n    g(s[i])\n    «i -= 1»",
        "while i < n:\n    g(i)\n    «pass»",
    ] {
        assert!(python(body), "{body}");
    }
}

#[test]
fn python_loops_that_may_end() {
    for body in [
        "while «True»:\n    yield 1",
        "while «True»:\n    assert g()",
        "while «True»:\n    for x in s:\n        pass\n    else:\n        break",
        "with g():\n    while «True»:\n        g()",
        "while i < n:\n    pass\nelse:\n    «pass»",
        "while s:\n    «s.pop()»",
        "while s:\n    «del s[0]»",
        "while s:\n    «g()»",
        "while i < n:\n    «i -= 1»\n    for n in s:\n        pass",
        "global k\nk = 0\nwhile k < n:\n    «g()»",
    ] {
        assert!(!python(body), "{body}");
    }
}

/// `values` are as in `i=1 n=2`. The state is that of the last loop.
fn is_endless_with(path: &str, text: &str, values: &str) -> bool {
    let end = text.rfind(['<', '>', '!', ':']).unwrap() as u32;
    let at =
        counted_loops(path, text, &[Span::new(end, end)]).iter().map(|it| it.at).max().unwrap();
    let pairs = values.split(' ').filter_map(|it| it.split_once('='));
    let values = pairs.map(|(name, value)| (name.into(), value.into())).collect();
    endless_state(text, None, &LoopState { file: path.into(), at, values }).is_some()
}

#[test]
fn values_prove_what_the_text_cannot() {
    for (code, values, expected) in [
        ("for (; i < n; i += s) g();", "i=0 n=9 s=0", true),
        ("for (; i < n; i += s) g();", "i=0 n=9 s=-2", true),
        ("for (; i < n; i -= s) g();", "i=0 n=9 s=2", true),
        ("while (i < n) i = i + s;", "i=0 n=9 s=0", true),
        ("while (i < n) i += s - 1;", "i=0 n=9 s=1", true),
        ("while (i < n) i *= s;", "i=3 n=9 s=1", true),
        ("while (i < n) i *= 2;", "i=0 n=9", true),
        ("while (i !== n) i += 2;", "i=11 n=9", true),
        ("while (n != i) i--;", "i=1 n=9", true),
        ("do i++; while (i > n);", "i=10 n=9", true),
        ("while (i < this.a.length) { g(this); i--; }", "i=-1", true),
        ("for (; i < this.size; i--) a[n++] = 0;", "i=0", true),
        ("for (; i >= s.box.size; i++) a.push(0);", "i=9 a.length=1", true),
        ("for (; i <= a.length; i++) a[i] ^= g(a[i - 1]);", "i=9 a.length=9", true),
        ("for (; i >= s.size; i++) a.push(0);", "i=9", false),
        ("for (; i < this.size; i--) g();", "i=0", false),
        ("for (; i < this.size; i--) a.size--;", "i=0", false),
        ("for (; i < this.size; i--) this[n] = 0;", "i=0", false),
        ("for (; i < s.size; i--) s = a;", "i=0", false),
        ("for (; i < this.size; i++);", "i=0", false),
        ("while (i < this.now);", "i=0", false),
        ("for (; i >= s.length; i++) a.push(0, 0);", "i=9 a.length=1", false),
        ("for (; i <= a.length; i++) a[i] = 0;", "i=9", false),
        ("for (; i <= a.length; i++) a[i] = 0;", "i=8 a.length=9", false),
        ("for (; i <= a.length; i += 2) a[i] = 0;", "i=9 a.length=9", false),
        ("for (; i <= a.length; i++) if (s) a[i] = 0;", "i=9 a.length=9", false),
        ("for (; i <= a.length; i++) { if (s) continue; a[i] = 0; }", "i=9 a.length=9", false),
        ("for (; i <= a.length; i++) { a[i] = 0; g(); }", "i=9 a.length=9", false),
        ("for (; i <= a.length; g(), i++) a[i] = 0;", "i=9 a.length=9", false),
        ("for (; i <= a.length; i++) { a[i] = 0; a = s; }", "i=9 a.length=9", false),
        ("for (; i < n; i += s) g();", "i=0 n=9 s=0.001", false),
        ("for (; i < n; i += s) g();", "i=0 n=9 s=NaN", false),
        ("for (; i < n; i += s) g();", "i=0 n=9", false),
        ("for (; i < n; i += s) g();", "n=9 s=0", false),
        ("for (; i < n; i += s) s++;", "i=0 n=9 s=0", false),
        ("for (; i < n; i += far) g();", "i=0 n=9 far=0", false),
        ("for (; i < n; i += s) if (g()) break;", "i=0 n=9 s=0", false),
        ("while (i < n) { const s = g(); i += s; }", "i=0 n=9 s=0", false),
        ("while (i < n) i = s + i;", "i=0 n=9 s=1", false),
        ("while (i < n) i *= 2;", "i=1 n=9", false),
        ("while (i < n) { i--; i *= -1; }", "i=0 n=9", false),
        ("while (i !== n) i += 2;", "i=1 n=9", false),
        ("while (i !== n) { i++; n += 2; }", "i=11 n=9", false),
        ("while (i < this.a.length) { g(this); i--; }", "i=0", false),
        ("while (i < this.a.size) { g(this); i--; }", "i=-1", false),
        ("while (i < this.a.length) i += s;", "i=-1 s=1", false),
    ] {
        let text = format!("let far; function f(i, n, s) {{ {code} }}");
        assert_eq!(is_endless_with("a.js", &text, values), expected, "{code} with {values}");
    }
    for (code, values, expected) in [
        ("while i < n: i += s", "i=0 n=9 s=0", true),
        ("while i != n: i = i + 2", "i=11 n=9", true),
        ("while i < len(g()): i -= s", "i=-1 s=1", true),
        ("while i: i -= s", "i=3 s=0", true),
        ("while i: i -= s", "i=3 s=1", false),
        ("while i != n: i += 2", "i=1 n=9", false),
    ] {
        let text = format!("def f(i, n, s):\n    {code}\n");
        assert_eq!(is_endless_with("a.py", &text, values), expected, "{code} with {values}");
    }
}

#[test]
fn a_state_is_held_against_the_mutated_text() {
    let text = "function f(i, n) { g(1); while (i < n) i++; }";
    let proof = |find: &str, replacement: &str| {
        let start = text.find(find).unwrap() as u32;
        let (span, replacement) = (Span::new(start, start + find.len() as u32), replacement.into());
        let mutation = Mutation { span, replacement, operator: "", item: "".into(), ignored: None };
        let at = text.find("while").unwrap() as u32;
        let state = LoopState { file: "a.js".into(), at, ..LoopState::default() };
        endless_state(text, Some(&mutation), &state).is_some()
    };
    assert!(proof("<", ">") && !proof("<", "<=") && !proof("g(1)", "g()"));
    assert!(!proof("while (i < n) i++;", "while (i > n) i++;"));
}

#[test]
fn a_loop_that_counts_up_to_its_bound_is_counted_only_if_it_is_edited() {
    let text = "for (; i < n; i++); for (; i < n; i += s + 1) g(x); while (true) g();";
    let names = |edited| {
        let loops = counted_loops("a.js", text, edited).into_iter();
        Vec::from_iter(loops.map(|it| Vec::from_iter(it.names).join(" ")))
    };
    assert_eq!(names(&[]), ["i n s", ""]);
    assert_eq!(names(&[Span::new(14, 17)]), ["i n", "i n s", ""]);
}

/// The original is between `«` and `→`, and the mutant's text between that and `»`.
fn rust(body: &str) -> bool {
    let marked =
        format!("impl A {{ fn f(&mut self, mut i: usize, n: usize, v: &mut V) {{ {body} }} }}");
    let [before, original, replacement, after] = Vec::from_iter(marked.split(['«', '→', '»']))[..]
    else {
        panic!("{body}")
    };
    [original, replacement]
        .iter()
        .for_each(|it| drop(syn::parse_file(&[before, it, after].concat()).unwrap()));
    let span = Span::new(before.len() as u32, (before.len() + original.len()) as u32);
    let (replacement, item) = (replacement.into(), String::new());
    let mutation = Mutation { span, replacement, operator: "", item, ignored: None };
    endless_loop("a.rs", &[before, original, after].concat(), &mutation).is_some()
}

#[test]
fn rust_loops_that_cannot_end() {
    for body in [
        "while i < n { g(i); «i += 1;→» }",
        "while i < v.len() && v[i] != 0 { let c = v[i]; i «+=→*=» 1; }",
        "while self.at < n { «self.at += 2→()»; continue; }",
        "while «i < n→true» { i += 1; for x in v { break; } }",
        "loop { if «v[i] == 0→false» { return; } g(|| { return; }); }",
        "loop { if «i < n→true» { i += 1 } else { break } }",
    ] {
        assert!(rust(body), "{body}");
    }
}

#[test]
fn rust_loops_that_may_end() {
    for body in [
        "while i < n { i «+=→-=» 1; }",
        "while i < n { «i += 1;→» g()?; }",
        "while i < n { «i += 1;→» next!(); }",
        "while i < n { «i += 1;→» g(&mut i); }",
        "while i < n { «i += 1;→» i.step(); }",
        "while i < n { «i += 1;→» (i, _) = g(); }",
        "while i < n { «i += 1;→» let ref mut j = i; *j += 1; }",
        "while i < v.len() { «i += 1;→» v.pop(); }",
        "while self.at < n { «self.at += 1;→» let A { at } = self; *at += 1; }",
        "while self.is_open() { «self.at += 1;→» }",
        "while let Some(x) = g(i) { «i += 1;→» }",
        "while v.len() < n { «i = 1;→» }",
        "'all: loop { while «i < n→true» { continue 'all; } break; }",
        "while «i < n→true» { i += 1; g().await; }",
    ] {
        assert!(!rust(body), "{body}");
    }
}
