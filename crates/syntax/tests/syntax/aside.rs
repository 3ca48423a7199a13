//! Logging, API documentation and `ignore-calls`, in every language.

use incisor_model::LineIndex;
use incisor_syntax::{Options, mutations, security_mutations};

/// A line's last word says what becomes of the mutants that start on it: all `run`, all are
/// `ignored`, or `some` are.
#[track_caller]
fn check(path: &str, text: &str, options: &Options) {
    let (found, lines) = (mutations(path, text, options).unwrap(), LineIndex::new(text));
    for (number, line) in (1..).zip(text.lines()) {
        let own = Vec::from_iter(found.iter().filter(|it| lines.line_of(it.span.start) == number));
        let fate = match own.iter().filter(|it| it.ignored.is_some()).count() {
            _ if own.is_empty() => "none",
            0 => "run",
            ignored if ignored == own.len() => "ignored",
            _ => "some",
        };
        let expected = line.rsplit(' ').next().filter(|it| ["run", "ignored", "some"].contains(it));
        assert_eq!(fate, expected.unwrap_or(fate), "{line}\n{own:#?}");
    }
}

fn listing(patterns: &[&str]) -> Options {
    Options { ignored_calls: patterns.iter().map(|&it| it.into()).collect(), ..Options::default() }
}

#[test]
fn logging_is_ignored_at_every_level_but_not_audits_or_effects() {
    let script = r#"console.error("plain", JSON.stringify({ a })); // ignored
if (a > 1) { this.logger.warn(`a`); } else log.child({ a }).fatal("b", user.getName()); // ignored
try { a; } // run
catch (e) { const text = `a ${e}`; req.log.error(new Error(text)); } // ignored
debug("counted", count++); // some
console.info(save("effect")); // run
if (save("effect")) // run
  logger.info("saved"); // ignored
if (a) // run
  return logger.error("left"); // ignored
auditLogger.debug("who"); // run
console.log("[AUDIT] who"); // run
function writeAudit(e) { logger.info("who"); } // run
dialog.warn("shown"); catalog.error("x"); Math.log(a + 1); // run
"#;
    check("a.js", script, &Options::default());
    let python = r#"trail = logging.getLogger("audit")
trail.info("who")  # run
log = logging.getLogger("app.audit")
log.info("who")  # run
logging.getLogger(__name__).exception("no %s", len(a), exc_info=True)  # ignored
if a > 1: self._logger.critical(f"{a}")  # ignored
LOGGER.warning("took", extra=queue.pop())  # some
warnings.warn("old")  # run
messages.error(request, "no")  # run
"#;
    check("a.py", python, &Options::default());
    let rust = r#"fn note(a: u8) { tracing::error!(a, "bad"); } // ignored
fn work(a: u8) { a();
    if a > 1 { warn!("large") } else { log::info!("small") } // ignored
    if a > 2 { info!(target: "audit", "who"); } // run
    if tx.send(1).is_err() { error!("closed"); } // run
    if socket.bind(a).is_err() || worker.join().is_err() { error!("lost"); } // run
    self.logger.warn("late"); // ignored
}
"#;
    check("a.rs", rust, &Options::default());
    check("audit.js", "logger.info('who'); // run", &Options::default());
    check(
        "a.js",
        "logger.info('a'); // run",
        &Options { mutate_logging: true, ..Options::default() },
    );
}

#[test]
fn annotations_for_api_documents_are_ignored_but_not_what_acts_beside_them() {
    let script = r#"import { OpenAPIRegistry } from "@asteasolutions/zod-to-openapi";
const docs = new OpenAPIRegistry();
docs.register("User", User); // ignored
docs.registerPath({ method: "get", tags: ["User"] }); // ignored
plugins.register("auth"); db.doc("users/1"); git.tag("v1"); // run
const Id = z.string().describe("An id").openapi({ example: "1" }); // ignored
const Age = z.number().refine((it) => it > 0).describe("Years"); // some
app.openapi(route, (c) => c.json({ ok: true })); // run
"#;
    check("a.ts", script, &Options::default());
    check("a.js", "cart.describe('all'); // run", &Options::default());
    let python = r#"from fastapi import Query
@extend_schema(summary="List", tags=["a"])  # ignored
@app.get(
    "/items",  # run
    summary="Items", responses={404: {}},  # ignored
    status_code=201,  # run
)
def items(limit=Query(10, le=50, description="How many")):  # some
    return Item(description="kept")  # run
"#;
    check("a.py", python, &Options::default());
    let rust = "use aide::transform::TransformOperation;
fn docs(op: TransformOperation) { a();
    let op = op.summary(\"Items\").tag(\"a\"); // ignored
    let op = op.limit(3); // run
}";
    check("a.rs", rust, &Options::default());
}

#[test]
fn a_listed_call_takes_its_arguments_along_and_nothing_else() {
    let options = listing(&["metrics.*", "t", "$t", "track*Event"]);
    let script = r#"await this.metrics.timer("a").stop(count++ + 1); // ignored
x = i18n.t("key", { n: 1 }); // ignored
x = a ? t("yes") : t("no"); // some
format("a"); at("b"); t.run("c"); mymetrics.add("d"); // run
load("real").trackPageEvent("seen"); // some
"#;
    check("a.js", script, &options);
    check("a.py", "metrics.add('a', by=2)  # ignored\nadd('a')  # run", &options);
    check(
        "a.rs",
        "fn f() { a();\n metrics::add(\"a\", 1 + 1); // ignored\n add(1); // run\n}",
        &options,
    );
    check("a.vue", "<template>\n<p>{{ $t('key') }}</p> ignored\n</template>", &options);

    let is_ignored = |options: &Options| {
        let found =
            security_mutations("a.js", "logger.info(escapeHtml(a));", options, &[]).unwrap();
        found[0].mutation.ignored.is_some()
    };
    assert!(is_ignored(&listing(&["logger.*"])) && !is_ignored(&options));
}
