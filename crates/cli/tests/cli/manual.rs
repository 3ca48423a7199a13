//! The manual is true: its `incisor` commands run, and its links and paths lead somewhere.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::project::{Project, each, repository};

const FAULTY: &str =
    "function load(db, id) {\n  return db.query(`SELECT * FROM a WHERE id = ${id}`);\n}\n";
const FIXED: &str =
    "function load(db, id) {\n  return db.query(`SELECT * FROM a WHERE id = $1`, [id]);\n}\n";

fn pages_in(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() && !path.ends_with("node_modules") && !path.ends_with("target") {
        let entries = std::fs::read_dir(path).unwrap();
        return entries.flat_map(|entry| pages_in(entry.unwrap().path())).collect();
    }
    Vec::from_iter(path.extension().is_some_and(|it| it == "md").then_some(path))
}

fn pages() -> Vec<PathBuf> {
    let places = ["README.md", "CHANGELOG.md", "docs", "skills", "examples"];
    let mut pages = places.map(|place| pages_in(repository().join(place))).concat();
    pages.sort();
    pages
}

fn blocks(page: &Path, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap();
    let starts =
        text.split(&format!("```{language}\n")).skip(1).map(String::from).collect::<Vec<_>>();
    starts.iter().map(|rest| rest.split("```").next().unwrap().to_owned()).collect()
}

fn commands(page: &Path) -> Vec<String> {
    let text = blocks(page, "sh").concat().replace("\\\n", " ");
    let lines = text
        .lines()
        .map(str::trim)
        .filter(|it| it.starts_with("incisor ") || it.contains("<(incisor "));
    lines.map(|line| line.split(['|', '#']).next().unwrap().trim().to_owned()).collect()
}

/// Has every file, commit and detector that the manual names. Also returns a survivor's id.
fn example() -> (Project, String) {
    let project = Project::new();
    let detector = blocks(&repository().join("skills/implement/SKILL.md"), "yaml").remove(0);
    let detector: String =
        detector.lines().map(|it| format!("{}\n", it.get(3..).unwrap_or(""))).collect();
    let fixes = r#"[{"id": "lookup", "fix_sha": "3f9a1c2", "cwe": "CWE-89"}]"#;
    for (name, text) in [
        ("incisor.toml", "[mutate]\ncommand = \"sh test.sh\"\n"),
        ("test.sh", r"grep -q '\.checked = true' src/flags.js"),
        (".gitignore", "home\nclones\n"),
        ("src/cart.ts", &("\n".repeat(11) + "export const open = true;\n")),
        ("src/auth/roles.js", "exports.strict = true;\n"),
        ("src/shop/cart.py", "OPEN = True\n"),
        ("src/parser.rs", "const OPEN: bool = true;\n"),
        ("src/users.js", FAULTY),
        ("mutation-floors.json", r#"{"default": 0, "floors": {}}"#),
        ("detectors/security/query-template.yml", &detector),
        ("detectors/security/no-eval.yml", &detector),
        ("vendor/categories/a.json", r#"{"id": "a", "title": "A", "seeds": ["maxAge"]}"#),
        (
            "vendor/categories/a.md",
            "# A\n\n**Report when:** it is long.\n\n**Skip when:** it is short.\n",
        ),
        ("traceability.json", r#"{"requirements": {"PAY-1": {"impl": ["src/"]}}}"#),
        ("values.csv", "PAY,8\n"),
        (
            "other.sarif",
            r#"{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "a"}}, "results": []}]}"#,
        ),
        (
            "home/osv/a.json",
            r#"{"id": "A", "affected": [{"package": {"ecosystem": "npm", "name": "a"}}]}"#,
        ),
    ] {
        project.write(name, text);
    }
    project.commit("origin/main");
    project.write("src/users.js", FIXED);
    project.commit("COMMIT");
    let head = std::fs::read_to_string(project.path(".git/refs/tags/COMMIT")).unwrap();
    for name in ["fixes.json", "cases/a.json"] {
        project.write(name, fixes.replace("3f9a1c2", head.trim()));
    }
    for step in ["tag 4f2a9c1", "tag 3f9a1c2", "clone . home/src/shop", "clone . clones/shop"] {
        project.git(step);
    }
    project.run("cell add --fix COMMIT --class S4 --id first --corpus DIR", 0);
    project.run("mutate --report reports/mutation.json", 1);
    let report = project.run("mutate --json", 1).json();
    for shard in [2, 3] {
        project.run(&format!("mutate --shard {shard}/3 --report .incisor/shard-{shard}.json"), 1);
    }
    let survivor = each(&report, "id")[0].to_owned();
    (project, survivor)
}

#[test]
fn no_command_of_the_manual_is_refused() {
    let (example, survivor) = example();
    let programs = Path::new(env!("CARGO_BIN_EXE_incisor")).parent().unwrap();
    let path = format!("{}:{}", programs.display(), std::env::var("PATH").unwrap());
    let (mut tried, mut refused) = (HashSet::new(), Vec::new());
    for page in pages() {
        let copy = tempfile::tempdir().unwrap();
        assert!(
            Command::new("cp")
                .arg("-a")
                .arg(example.path("."))
                .arg(copy.path())
                .status()
                .unwrap()
                .success()
        );
        for line in commands(&page).into_iter().filter(|line| tried.insert(line.clone())) {
            let line = line.replace(" 3f9a ", " MUTANT_ID ");
            if line.contains("MUTANT_ID") {
                std::fs::copy(
                    example.path("reports/mutation.json"),
                    copy.path().join(".incisor/report.json"),
                )
                .unwrap();
            }
            let line = line.replace("MUTANT_ID", &survivor);
            let mut shell = Command::new("bash");
            shell
                .args(["-c", &line])
                .current_dir(&copy)
                .env("PATH", &path)
                .env("HOME", copy.path().join("home"));
            let output = shell.output().unwrap();
            if !matches!(output.status.code(), Some(0 | 1 | 3)) {
                refused.push(format!(
                    "{}: {line}\n{}",
                    page.display(),
                    String::from_utf8_lossy(&output.stderr)
                ));
            }
        }
    }
    assert!(refused.is_empty() && tried.len() > 50, "{}", refused.join("\n"));
}

fn anchors(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap().to_lowercase();
    let titles = text.lines().filter_map(|line| Some(line.strip_prefix('#')?.split_once(' ')?.1));
    let is_kept = |it: &char| it.is_alphanumeric() || " -_".contains(*it);
    titles
        .map(|title| title.chars().filter(is_kept).collect::<String>().replace(' ', "-"))
        .collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut broken = Vec::new();
    for page in pages() {
        let text = std::fs::read_to_string(&page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| rest.split(')').next());
        for link in links.filter(|it| it.contains(['.', '#']) && !it.contains([':', ' '])) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            if !target.exists()
                || !(anchor.is_empty() || anchors(&target).iter().any(|it| it == anchor))
            {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_index_lists_every_page() {
    let docs = repository().join("docs");
    let index = std::fs::read_to_string(docs.join("README.md")).unwrap();
    let mut pages = pages_in(docs.clone());
    assert!(pages.len() > 30);
    pages.retain(|page| {
        let path = page.strip_prefix(&docs).unwrap();
        path != Path::new("README.md") && !index.contains(&format!("]({})", path.display()))
    });
    assert!(pages.is_empty(), "docs/README.md does not list {pages:#?}");
}

#[test]
fn the_architecture_names_every_crate_and_only_paths_that_exist() {
    let text =
        std::fs::read_to_string(repository().join("docs/internals/architecture.md")).unwrap();
    let crates: Vec<_> =
        std::fs::read_dir(repository().join("crates")).unwrap().map(|it| it.unwrap()).collect();
    for name in crates.iter().map(|it| it.file_name()) {
        assert!(text.contains(&format!("| `{}` |", name.display())), "{name:?}");
    }
    let homes =
        crates.iter().flat_map(|it| [it.path(), it.path().join("src")]).chain([repository()]);
    let quoted = text.split("```").step_by(2).flat_map(|prose| prose.split('`').skip(1).step_by(2));
    // A table's paths may start in a folder that the page names.
    let named =
        quoted.clone().filter(|it| it.starts_with("crates/")).map(|it| repository().join(it));
    let homes: Vec<_> = homes.chain(named).collect();
    for path in quoted.filter(|it| (it.contains('/') || it.ends_with(".rs")) && !it.contains(' ')) {
        assert!(homes.iter().any(|home| home.join(path).exists()), "{path}");
    }
}
