//! Dispatch and the window in simulated time, with the deliveries in memory.

use doorbuster_shared::timestamp::Timestamp;

use super::*;
use crate::model::Delivery;
use crate::model::Failure;

const WINDOW: usize = 32;
const TIMEOUT_MS: u64 = 10_000;
const ANSWER_MS: u64 = 100;
const STEP_MS: usize = 10;

#[derive(Clone, Copy)]
enum Answer {
    Takes(u64),
    Hangs,
    RefusesFor(i64),
}

#[derive(Default)]
struct State {
    rows: Vec<Row>,
    most_open: usize,
    leases: usize,
}

#[derive(Clone, Default)]
struct Row {
    is_delivered: bool,
    due_ms: u64,
    attempts: u32,
    sent_ms: Vec<u64>,
}

struct Origin {
    dispatch: Dispatch<()>,
    /// With the time of each answer.
    open: Vec<(u64, Sent<()>)>,
}

impl State {
    fn lease(&mut self, limit: usize, lease_ms: i64, now_ms: u64) -> Vec<Parcel<()>> {
        self.leases += 1;
        let mut due: Vec<_> = (0..).zip(&mut self.rows).collect();
        due.retain(|(_, row)| !row.is_delivered && row.due_ms <= now_ms);
        due.sort_by_key(|(_, row)| row.due_ms);
        let leased_at = Timestamp::from_ms(now_ms as i64);
        let lease = |(position, row): (u64, &mut Row)| {
            row.due_ms = now_ms + lease_ms as u64;
            let delivery = Delivery {
                position,
                state: DeliveryState::Pending,
                due_at: leased_at,
                attempts: row.attempts,
                first_attempt_at: None,
                last_error: None,
            };
            Parcel {
                id: position.to_string(),
                delivery,
                message: (),
                leased_at,
            }
        };
        due.into_iter().take(limit).map(lease).collect()
    }

    /// Gives the time of the answer too.
    fn send(&mut self, begun: Begun<()>, answer: Answer, now_ms: u64) -> (u64, Sent<()>) {
        let row = &mut self.rows[begun.parcel.delivery.position as usize];
        row.sent_ms.push(now_ms);
        let failure = |retry_after_ms| Failure {
            cause: "no".into(),
            retry_after_ms,
        };
        let (takes_ms, outcome) = match answer {
            Answer::Takes(ms) => (ms, Ok(())),
            Answer::Hangs => (TIMEOUT_MS, Err(failure(0))),
            Answer::RefusesFor(ms) => (1, Err(failure(ms))),
        };
        (
            now_ms + takes_ms,
            Sent {
                ending: outcome.into(),
                begun,
            },
        )
    }

    fn record(&mut self, report: Report, now_ms: u64) {
        for attempt in report.attempts {
            let row = &mut self.rows[attempt.position as usize];
            row.attempts += 1;
            row.is_delivered = attempt.state == DeliveryState::Delivered;
            row.due_ms = now_ms + attempt.retry_in_ms as u64;
        }
        for position in report.given_back {
            self.rows[position as usize].due_ms = now_ms;
        }
    }
}

/// `answer` goes by a delivery's position, and by how many attempts it has had.
fn play(rows: Vec<Row>, origins: usize, for_ms: u64, answer: fn(u64, u32) -> Answer) -> State {
    let terms = DeliveryTerms {
        at_once: WINDOW,
        timeout_seconds: (TIMEOUT_MS / 1_000) as u32,
        retry_seconds: 3_600,
    };
    let origin = |_| Origin {
        dispatch: Dispatch::new(terms),
        open: Vec::new(),
    };
    let mut origins: Vec<_> = (0..origins).map(origin).collect();
    let mut state = State {
        rows,
        ..State::default()
    };
    let began_at = Instant::now();
    for now_ms in (0..for_ms).step_by(STEP_MS) {
        let now = began_at + Duration::from_millis(now_ms);
        for Origin { dispatch, open } in &mut origins {
            for (_, sent) in open.extract_if(.., |(ends_ms, _)| *ends_ms <= now_ms) {
                dispatch.end(&sent.begun, sent.ending, 0.0, now);
            }
            while let Some(begun) = dispatch.begin(now) {
                let delivery = &begun.parcel.delivery;
                let answer = answer(delivery.position, delivery.attempts);
                open.push(state.send(begun, answer, now_ms));
            }
            state.most_open = state.most_open.max(open.len());
            if let Some(limit) = dispatch.wanted(now) {
                match state.lease(limit, dispatch.lease_ms(), now_ms) {
                    none if none.is_empty() => dispatch.found_none(now),
                    parcels => dispatch.take(parcels, now),
                }
            }
            state.record(dispatch.report().unwrap_or_default(), now_ms);
        }
    }
    state
}

fn fresh(count: usize) -> Vec<Row> {
    vec![Row::default(); count]
}

impl State {
    fn delivered(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.is_delivered)
    }

    fn last_delivery_ms(&self) -> u64 {
        let times = self.delivered().flat_map(|row| &row.sent_ms);
        *times.max().unwrap()
    }

    fn sent(&self) -> usize {
        self.rows.iter().map(|row| row.sent_ms.len()).sum()
    }
}

#[test]
fn deliveries_that_hang_hold_up_no_other() {
    let usual = play(fresh(2_000), 1, 9_000, |_, _| Answer::Takes(ANSWER_MS));
    assert_eq!((usual.delivered().count(), usual.sent()), (2_000, 2_000));
    assert_eq!(usual.most_open, WINDOW);

    let one_in_ten = |position, _| match position % 10 {
        0 => Answer::Hangs,
        _ => Answer::Takes(ANSWER_MS),
    };
    let with_hangs = play(fresh(2_000), 1, 9_000, one_in_ten);
    assert_eq!(with_hangs.delivered().count(), 1_800);
    assert!(with_hangs.last_delivery_ms() < usual.last_delivery_ms() * 5 / 4);
}

#[test]
fn retries_that_hang_together_do_not_shut_new_events_out() {
    let mut rows = fresh(200);
    for row in &mut rows[..100] {
        row.attempts = 1;
    }
    let retries_hang = |_, attempts| match attempts {
        0 => Answer::Takes(ANSWER_MS),
        _ => Answer::Hangs,
    };
    let state = play(rows, 1, TIMEOUT_MS / 2, retries_hang);
    assert_eq!(state.delivered().count(), 100);
}

#[test]
fn a_destination_that_hangs_on_everything_is_not_pressed_harder() {
    let first = play(fresh(2_000), 1, 9_000, |_, _| Answer::Hangs);
    assert_eq!(first.most_open, WINDOW);
    let with_retries = play(fresh(300), 1, 300_000, |_, _| Answer::Hangs);
    assert!(with_retries.most_open < 5 * WINDOW);
}

#[test]
fn the_open_attempts_are_bounded_however_many_hang() {
    let one_in_four = |position, _| match position % 4 {
        0 => Answer::Hangs,
        _ => Answer::Takes(1),
    };
    let state = play(fresh(6_000), 1, 3_000, one_in_four);
    assert_eq!(state.most_open, MAX_OPEN);
}

#[test]
fn a_destination_that_refuses_everything_gets_the_rest_that_it_asks_for() {
    let asking = play(fresh(2_000), 1, 9_000, |_, _| Answer::RefusesFor(5_000));
    assert!((2 * WINDOW..5 * WINDOW).contains(&asking.sent()));
    let silent = play(fresh(2_000), 1, 1_000, |_, _| Answer::RefusesFor(0));
    assert!((3 * WINDOW..12 * WINDOW).contains(&silent.sent()));
}

#[test]
fn one_deliverys_retry_after_puts_off_only_its_own_retry() {
    let the_first_once = |position, attempts| match (position, attempts) {
        (0, 0) => Answer::RefusesFor(30_000),
        _ => Answer::Takes(ANSWER_MS),
    };
    let state = play(fresh(100), 1, 31_000, the_first_once);
    assert!(matches!(state.rows[0].sent_ms[..], [first, second] if second - first >= 30_000));
    assert!(state.rows[1..].iter().all(|row| row.sent_ms[0] < 1_000));
}

#[test]
fn two_couriers_send_nothing_twice_when_the_destination_slows_down() {
    let slows = |position, _| Answer::Takes(if position < 1_000 { 1 } else { 9_000 });
    let state = play(fresh(1_600), 2, 120_000, slows);
    assert_eq!((state.delivered().count(), state.sent()), (1_600, 1_600));
}

#[test]
fn a_quick_destination_costs_few_leases() {
    let state = play(fresh(5_000), 1, 1_700, |_, _| Answer::Takes(10));
    assert_eq!(state.delivered().count(), 5_000);
    assert!(state.leases < 25, "{}", state.leases);
}
