//! A sale's audience: the buyers who wait on its page in the last minute before it opens to them.
//!
//! A sale opens at `starts_at`, and with early access again at `public_from`. Each opening has a
//! count of its own. An isolate counts those whom it serves, and sends all that it has with each
//! of its requests for the snapshot. So a report that is lost, or goes to another origin, is made
//! good by the next.

use crate::{head_count::HeadCount, timestamp::Timestamp};

/// A buyer counts if they are seen within this long of their opening. The page asks at least every
/// 45 s until then, and every 7.5 s from then on.
pub const COUNTED_MS: i64 = 60_000;
const MOST_OPENINGS: usize = 2;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Audience(Vec<(Timestamp, HeadCount)>);

impl Audience {
    /// The count for an opening, which is begun if there is none. A third opening means that the
    /// sale's times have changed, and takes the place of the count that was begun first.
    pub fn count_for(&mut self, opening: Timestamp) -> &mut HeadCount {
        let known = self.0.iter().position(|(at, _)| *at == opening);
        let position = known.unwrap_or_else(|| {
            if self.0.len() == MOST_OPENINGS {
                self.0.remove(0);
            }
            self.0.push((opening, HeadCount::default()));
            self.0.len() - 1
        });
        &mut self.0[position].1
    }

    /// About how many buyers wait for this opening.
    pub fn buyers(&self, opening: Timestamp) -> f64 {
        let known = self.0.iter().find(|(at, _)| *at == opening);
        known.map_or(0.0, |(_, count)| count.buyers())
    }

    /// The value of [`crate::forward::AUDIENCE_HEADER`], if anyone waits for an opening that is
    /// still to come: `milliseconds=count` for each, with a comma between.
    pub fn report(&self, now: Timestamp) -> Option<String> {
        let to_come = self.0.iter().filter(|(opening, _)| *opening > now);
        let parts: Vec<_> = to_come
            .map(|(opening, count)| format!("{}={count}", opening.ms()))
            .collect();
        (!parts.is_empty()).then(|| parts.join(","))
    }

    /// Merges a report in. A part that cannot be read, or is for none of `openings`, is left out.
    pub fn hear(&mut self, report: &str, openings: &[Timestamp]) {
        for (opening, count) in report.split(',').take(MOST_OPENINGS).filter_map(read_part) {
            if openings.contains(&opening) {
                self.count_for(opening).merge(&count);
            }
        }
    }
}

fn read_part(part: &str) -> Option<(Timestamp, HeadCount)> {
    let (ms, count) = part.split_once('=')?;
    Some((Timestamp::from_ms(ms.parse().ok()?), count.parse().ok()?))
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::secret::Key;

    fn at(ms: i64) -> Timestamp {
        Timestamp::from_ms(ms)
    }

    /// So many buyers for each opening, which is given in milliseconds.
    pub fn audience(counts: &[(i64, u32)]) -> Audience {
        let key = Key::new(b"k");
        let sale = "s".parse().unwrap();
        let mut audience = Audience::default();
        for &(opening, buyers) in counts {
            for buyer in 0..buyers {
                let buyer = buyer.to_string().parse().unwrap();
                audience.count_for(at(opening)).add(&key, &sale, &buyer);
            }
        }
        audience
    }

    #[test]
    fn a_report_has_the_openings_to_come_and_is_heard_for_the_sales_own() {
        let sent = audience(&[(10, 50), (20, 900)]);
        let heard = |now, openings: &[i64]| {
            let openings: Vec<_> = openings.iter().copied().map(at).collect();
            let mut heard = Audience::default();
            heard.hear(&sent.report(at(now)).unwrap(), &openings);
            heard
        };
        assert_eq!(heard(0, &[10, 20]), sent);
        assert_eq!(heard(10, &[10, 20]), audience(&[(20, 900)]));
        assert_eq!(heard(0, &[10, 30]), audience(&[(10, 50)]));
        assert_eq!(sent.report(at(20)), None);
    }

    #[test]
    fn nonsense_is_not_heard() {
        let mut heard = Audience::default();
        for report in ["", "10", "10=", "10=abc", "x=0,,,"] {
            heard.hear(report, &[at(10)]);
        }
        assert_eq!(heard, Audience::default());
    }

    #[test]
    fn a_sale_whose_times_keep_changing_has_two_counts_at_most() {
        let moved = audience(&[(10, 1), (20, 1), (30, 1)]);
        assert_eq!(moved, audience(&[(20, 1), (30, 1)]));
    }
}
