//! CPU time and memory, as Linux reports them.

use xtask::server::Server;

/// `/proc` counts in hundredths of a second.
const TICK_SECONDS: f64 = 0.01;

/// Of the server and its children.
pub fn cpu_seconds(server: &Server) -> f64 {
    let ticks = |pid: i32| -> Option<f64> {
        let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
        stat.rsplit_once(") ")?
            .1
            .split(' ')
            .skip(11)
            .take(2)
            .map(|field| field.parse::<f64>().ok())
            .sum()
    };
    server
        .process()
        .members()
        .into_iter()
        .filter_map(ticks)
        .sum::<f64>()
        * TICK_SECONDS
}

/// `field` is `VmRSS` for now, or `VmHWM` for the peak.
pub fn megabytes(pid: i32, field: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(field))?;
    Some(line.split_whitespace().nth(1)?.parse::<f64>().ok()? * 1_024.0 / 1e6)
}

pub fn machine() -> String {
    let cpus = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let model = cpus
        .lines()
        .find_map(|line| line.strip_prefix("model name")?.split_once(": "))
        .map_or("unknown CPU", |(_, model)| model);
    format!(
        "{} cores, {model}",
        std::thread::available_parallelism().map_or(0, usize::from)
    )
}
