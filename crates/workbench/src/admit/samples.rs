//! Runs a detector on its canaries and anti-canaries, and on the discriminators made from them.

use incisor_model::{
    Applicant, Check, CheckResult, Finding, NotGenerated, Result, Rewrite, Seeding,
};
use incisor_scan::category::Category;
use incisor_scan::{Detection, Detector, Sample, State, Workers};
use incisor_syntax::{Language, Rewritten, rewrites};

struct Case<'a> {
    name: String,
    sample: &'a Sample,
    must_flag: bool,
}

pub fn check(workers: &Workers, detector: &dyn Detector, applicant: &mut Applicant) -> Result<()> {
    let about = detector.about();
    let reads = |sample: &Sample| sample.keys().any(|path| about.files.is_match(path));
    let mut lacks = |what: &str| applicant.problems.push(format!("{}: {what}", about.origin));
    if about.canaries.is_empty() {
        lacks("it has no `canaries`; add code that it must flag");
    }
    if about.anti_canaries.is_empty() {
        lacks("it has no `anti-canaries`; add code that it must not flag");
    } else if !about.anti_canaries.iter().any(reads) {
        lacks("it reads no file of any anti-canary; name one so that `files` matches it");
    }
    for case in cases(&about.canaries, &about.anti_canaries) {
        let Some(findings) = run(workers, detector, &case, applicant)? else { break };
        // Discriminators of a sample that fails would only repeat that.
        if applicant.checks.last().is_some_and(|it| it.result == CheckResult::Passed) {
            discriminate(workers, detector, &case, findings, applicant)?;
        }
    }
    Ok(())
}

/// A category's examples are fragments, and its seeds read names, so they run only as written.
pub fn check_examples(
    workers: &Workers,
    detector: &dyn Detector,
    category: &Category,
    applicant: &mut Applicant,
) -> Result<()> {
    let seeded = category.guide.vulnerable.iter().zip(applicant.examples.iter().flatten());
    let own: Vec<_> =
        seeded.filter(|(_, it)| it.status == Seeding::Own).map(|(it, _)| &it.code).collect();
    let about = detector.about();
    let is_own = |case: &Case| !case.must_flag || case.sample.values().all(|it| own.contains(&it));
    for case in cases(&about.canaries, &about.anti_canaries).filter(is_own) {
        if run(workers, detector, &case, applicant)?.is_none() {
            break;
        }
    }
    if applicant.checks.is_empty() {
        applicant.not_checked.get_or_insert("it searches the language of no example".into());
    }
    Ok(())
}

fn cases<'a>(canaries: &'a [Sample], anti: &'a [Sample]) -> impl Iterator<Item = Case<'a>> {
    let numbered = |noun: &'static str, samples: &'a [Sample], must_flag| {
        (1..).zip(samples).map(move |(at, sample)| Case {
            name: format!("{noun} {at}"),
            sample,
            must_flag,
        })
    };
    numbered("canary", canaries, true).chain(numbered("anti-canary", anti, false))
}

/// The number of findings on the sample as written. `None` if the detector cannot run at all.
fn run(
    workers: &Workers,
    detector: &dyn Detector,
    case: &Case,
    applicant: &mut Applicant,
) -> Result<Option<usize>> {
    let detection = workers.run_on_sample(detector, case.sample)?;
    if let (State::NotConfigured(why), []) = (&detection.state, &applicant.checks[..]) {
        applicant.not_checked = Some(why.clone());
        return Ok(None);
    }
    applicant.checks.push(judge(case, None, case.sample, &detection, 1));
    Ok(Some(verified(&detection).count()))
}

fn discriminate(
    workers: &Workers,
    detector: &dyn Detector,
    case: &Case,
    findings: usize,
    applicant: &mut Applicant,
) -> Result<()> {
    // A model may word one defect as two findings, so only a rule is held to its count.
    let due = if detector.about().band.needs_model() { 1 } else { findings };
    for (rewrite, variants) in discriminators(case.sample) {
        match variants {
            Ok(variants) => {
                for variant in variants {
                    let detection = workers.run_on_sample(detector, &variant)?;
                    applicant.checks.push(judge(case, Some(rewrite), &variant, &detection, due));
                }
            }
            Err(reason) => applicant.not_generated.push(NotGenerated {
                sample: case.name.clone(),
                discriminator: rewrite,
                reason,
            }),
        }
    }
    Ok(())
}

/// Each variant has one file rewritten.
fn discriminators(sample: &Sample) -> Vec<(Rewrite, std::result::Result<Vec<Sample>, String>)> {
    let has_code = sample.keys().any(|path| Language::of(path).is_some());
    let mut results: Vec<(&String, Rewrite, Rewritten)> = Vec::new();
    for (path, text) in sample.iter().filter(|it| !has_code || Language::of(it.0).is_some()) {
        let others: Vec<&str> = sample.iter().filter(|it| it.0 != path).map(|it| &**it.1).collect();
        results.extend(rewrites(path, text, &others).into_iter().map(|it| (path, it.0, it.1)));
    }
    let gather = |rewrite| {
        let (mut variants, mut reasons) = (Vec::new(), Vec::new());
        for (path, _, texts) in results.iter().filter(|it| it.1 == rewrite) {
            let variant = |text: &String| {
                sample.clone().into_iter().chain([((*path).clone(), text.clone())]).collect()
            };
            match texts {
                Ok(texts) => variants.extend(texts.iter().map(variant)),
                Err(why) => reasons.push(format!("{path}: {why}")),
            }
        }
        (rewrite, if variants.is_empty() { Err(reasons.join("; ")) } else { Ok(variants) })
    };
    Rewrite::ALL.into_iter().map(gather).collect()
}

fn verified(detection: &Detection) -> impl Iterator<Item = &Finding> {
    detection.findings.iter().filter(|it| !it.unverified)
}

/// A canary needs `due` findings.
fn judge(
    case: &Case,
    discriminator: Option<Rewrite>,
    sample: &Sample,
    detection: &Detection,
    due: usize,
) -> Check {
    let found: Vec<_> = verified(detection).collect();
    let failed = |why: String| (CheckResult::Failed, Some(why));
    let (result, reason) = match (&detection.state, &found[..]) {
        (_, [first, ..]) if !case.must_flag => {
            failed(format!("flagged at {}:{}: {}", first.file, first.line, first.text))
        }
        (State::Unreliable(why) | State::NotConfigured(why), _) => {
            (CheckResult::Unreliable, Some(why.clone()))
        }
        _ if !case.must_flag || found.len() >= due => (CheckResult::Passed, None),
        (State::NotApplicable, _) => failed("not flagged: it reads none of these files".into()),
        (_, []) => failed("not flagged".into()),
        _ => failed(format!("only {} of its {due} findings remain", found.len())),
    };
    Check {
        sample: case.name.clone(),
        must_flag: case.must_flag,
        discriminator,
        result,
        files: if reason.is_some() { sample.clone() } else { Sample::new() },
        reason,
    }
}
