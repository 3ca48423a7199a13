use std::time::Duration;

use incisor_model::{TestId, Watch};

use super::*;
use crate::suite::SuiteTest;

const OUTSIDE: u32 = Cover::OUTSIDE;

fn suite(name: &str, times: &[f64]) -> Suite {
    let test = |&ms| SuiteTest::new(TestId(0), ms, true, 0);
    let took = Duration::from_secs_f64((times.iter().sum::<f64>() + 5.0) / 1000.0);
    let mut suite = Suite::new(name, took);
    suite.overhead = Some(Duration::from_millis(5));
    suite.set_tests(times.iter().map(test).collect(), None);
    suite
}

fn covers(places: &[(u32, u32)]) -> Vec<Cover> {
    places.iter().map(|&(suite, test)| Cover { suite, test }).collect()
}

/// For mutant 50 of `src/cart.ts`, once each of the `kills` has been made.
fn tries(suites: &[Suite], kills: &[(Switch, (u32, u32))], reaching: &[(u32, u32)]) -> Vec<Try> {
    let killers = Killers::new(100);
    for &(switch, (suite, test)) in kills {
        killers.credit(switch, Cover { suite, test }, suites);
    }
    killers.tries(50, "src/cart.ts", &covers(reaching), suites)
}

fn some(tests: &[u32], covering: bool) -> Try {
    Try::Some { suite: 0, tests: tests.into(), covering }
}

fn state(changes: &[(u32, bool)], early: &[Switch]) -> SharedState {
    let changes =
        changes.iter().map(|&(test, is_comparable)| (test, is_comparable.then(String::new)));
    SharedState::new(&Watch { changes: changes.collect(), early: early.into(), ..Watch::default() })
}

#[test]
fn a_neighbours_killer_goes_first_and_every_covering_suite_is_run_whole_in_the_end() {
    let suites = [suite("a.test.ts", &[1.0, 1.0]), suite("b.test.ts", &[100.0, 1.0, 900.0])];
    let expected = [
        Try::Some { suite: 1, tests: vec![1], covering: false },
        Try::Some { suite: 1, tests: vec![0, 1], covering: true },
        Try::Whole { suite: 0 },
        Try::Whole { suite: 1 },
    ];
    assert_eq!(tries(&suites, &[(49, (1, 1))], &[(0, 1), (1, 0), (1, 1)]), expected);
}

#[test]
fn neighbours_are_sixteen_to_each_side_and_the_nearest_come_first() {
    let (suites, killers) = ([suite("", &[1.0; 40])], Killers::new(40));
    for test in [3, 4, 18, 21, 22, 36, 37] {
        killers.credit(test, Cover { suite: 0, test }, &suites);
    }
    let nearby = |at| Vec::from_iter(killers.nearby(at).iter().map(|cover| cover.test));
    assert_eq!(nearby(20), [21, 18, 22, 4, 36]);
    assert_eq!((nearby(3), nearby(39)), (vec![4, 18], vec![37, 36]));
}

#[test]
fn a_likelier_killer_may_take_longer_in_proportion_and_still_go_first() {
    let nearer = covers(&[(1, 0); 4]);
    // Its rival takes 10 ms with the trial, for a chance of 0.02.
    for (kills, nearby, chance) in [
        (0, vec![], 0.02),
        (4, vec![], 0.06),
        (1, covers(&[(0, 1)]), 0.636),
        (1, [nearer, covers(&[(0, 1)])].concat(), 0.336),
    ] {
        let even = 10.0 / 0.02 * chance - 5.0;
        for (ms, order) in [(even - 0.1, [1, 0]), (even + 0.1, [0, 1])] {
            let suite = suite("", &[5.0, ms]);
            suite.tests[1].kills.store(kills, Ordering::Relaxed);
            assert_eq!(Lead::new(&covers(&[(0, 0), (0, 1)]), &nearby, &suite).tests, order, "{ms}");
        }
    }
}

#[test]
fn suites_go_by_a_nearby_kill_then_a_test_that_reaches_then_name_then_kills_then_time() {
    let names = ["cart.test", "slow", "quick", "killer", "cart.spec", "near"];
    let suites = names.map(|name| suite(name, &[if name == "quick" { 1.0 } else { 2.0 }]));
    let reaching = [(0, OUTSIDE), (1, 0), (2, 0), (3, 0), (4, 0), (5, OUTSIDE)];
    let tries = tries(&suites, &[(0, (3, 0)), (51, (5, 0))], &reaching);
    assert_eq!(tries, [5, 4, 3, 2, 1, 0].map(|suite| Try::Whole { suite }));
    assert_eq!(["a/b/cart.d.ts", "cart"].map(stem), ["cart"; 2]);
}

#[test]
fn a_long_suite_is_preceded_by_up_to_four_guesses_if_one_has_killed_nearby() {
    let whole = || Try::Whole { suite: 0 };
    let all = Vec::from_iter((0..20).map(|test| (0, test)));
    let long = || [suite("", &[10.0; 20])];
    assert_eq!(tries(&long(), &[(49, (0, 7))], &all), [some(&[7, 0, 1, 2], false), whole()]);
    assert_eq!(tries(&long(), &[(0, (0, 7))], &all), [whole()]);
    let short = [suite("", &[10.0; 5])];
    assert_eq!(tries(&short, &[(49, (0, 3))], &all[..5]), [some(&[3, 0], false), whole()]);
}

#[test]
fn a_few_covering_tests_are_preceded_by_one_guess_if_it_costs_much_less() {
    let (long, kill) = (|| [suite("", &[10.0; 40])], [(49, (0, 1))]);
    let reaching = Vec::from_iter((0..8).map(|test| (0, test)));
    let eight = some(&[0, 2, 3, 4, 5, 6, 7, 1], true);
    assert_eq!(tries(&long(), &kill, &reaching)[..2], [some(&[1], false), eight]);
    assert_eq!(tries(&long(), &kill, &reaching[..2])[0], some(&[1, 0], true));
}

#[test]
fn code_outside_any_test_gets_the_four_best_killers_and_no_test_speaks_for_the_suite() {
    let (long, whole) = (|| [suite("", &[10.0; 40])], || Try::Whole { suite: 0 });
    let kills =
        [(0, 9), (1, 9), (2, 1), (3, 2), (4, 3), (5, 4)].map(|(switch, test)| (switch, (0, test)));
    assert_eq!(tries(&long(), &kills, &[(0, OUTSIDE)]), [some(&[9, 1, 2, 3], false), whole()]);
    assert_eq!(tries(&long(), &[], &[(0, OUTSIDE)]), [whole()]);
    let reaching = [0, 1, 2, 3, 4, OUTSIDE].map(|test| (0, test));
    assert_eq!(tries(&long(), &[], &reaching), [some(&[0, 1, 2, 3, 4], false), whole()]);
}

#[test]
fn a_warm_process_takes_a_search_for_a_kill_or_a_single_test() {
    let (suite, state) = (suite("", &[1.0; 3]), state(&[], &[7]));
    for (tests, mutant, bail, is_taken) in [
        (&[2, 1][..], Some(0), true, true),
        (&[1, 0], Some(0), true, true),
        (&[0, 1], Some(0), true, false),
        (&[2, 1], Some(0), false, false),
        (&[2, 1], None, true, false),
        (&[2, 1], Some(7), true, false),
        (&[0], None, false, true),
        (&[0], Some(7), true, false),
    ] {
        let trial = Trial { tests: Some(tests), mutant, bail, ..Trial::default() };
        let expected = if is_taken { tests } else { &[] };
        assert_eq!(for_warm_process(&trial, &suite, &state), expected, "{trial:?}");
    }
}

#[test]
fn a_warm_process_takes_tidy_tests_for_sixty_milliseconds() {
    let suite = suite("", &[0.5, 20.0, 21.0, 1.0, 1.0, 30.0, 10.0]);
    suite.tests[5].strikes.store(1, Ordering::Relaxed);
    suite.tests[4].strikes.store(2, Ordering::Relaxed);
    let tests = Some(&[6, 5, 4, 3, 2, 1, 0][..]);
    let trial = Trial { tests, mutant: Some(0), bail: true, ..Trial::default() };
    assert_eq!(for_warm_process(&trial, &suite, &state(&[(3, true)], &[])), [6, 5, 1]);
}

#[test]
fn witnesses_are_the_covering_tests_the_changers_before_them_and_the_next() {
    let suite = suite("", &[1.0; 10]);
    let changing = state(&[(0, false), (3, true), (5, true), (7, true), (9, true)], &[]);
    assert_eq!(witnesses(&[5, 2, 3], &suite, &changing), Some(vec![0, 2, 3, 5, 7]));
    assert_eq!(witnesses(&[0, 2], &suite, &changing), None);
    assert_eq!(witnesses(&[], &suite, &changing), None);
}

#[test]
fn witnesses_may_take_nine_tenths_of_the_suites_time() {
    for (rest, is_worth_it) in [(10.0, true), (9.9, false)] {
        let found = witnesses(&[0, 1], &suite("", &[45.0, 45.0, rest]), &state(&[], &[]));
        assert_eq!(found.is_some(), is_worth_it);
    }
}

#[test]
fn the_six_likeliest_that_are_untried_lead_unless_the_witnesses_begin_with_them() {
    let all = [0, 1, 2, 3, 4, 5, 6, 7];
    assert_eq!(leading(&[7, 6, 5, 4, 3, 2, 1], &[6], &all), Some(vec![7, 5, 4, 3, 2]));
    assert_eq!(leading(&[2, 0], &[], &all), Some(vec![2, 0]));
    assert_eq!(leading(&[1, 7, 0], &[7], &all), None);
}
