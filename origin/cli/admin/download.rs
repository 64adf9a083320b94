//! An answer that is too long to hold in memory.

use anyhow::Result;
use reqwest::Response;

use super::{Admin, root_cause};
use crate::failure::Failure;

pub struct Download {
    response: Response,
    admin: Admin,
    /// The start of a line whose end has not come.
    unfinished: Vec<u8>,
}

impl Download {
    pub(super) fn new(response: Response, admin: Admin) -> Self {
        Self {
            response,
            admin,
            unfinished: Vec::new(),
        }
    }

    /// One or more whole lines, and at last whatever follows the last line break.
    pub async fn next_lines(&mut self) -> Result<Option<String>> {
        let mut length = 0;
        while length == 0 {
            let Some(chunk) = self.next_chunk().await? else {
                length = self.unfinished.len();
                break;
            };
            if let Some(at) = chunk.iter().rposition(|&byte| byte == b'\n') {
                length = self.unfinished.len() + at + 1;
            }
            self.unfinished.extend(chunk);
        }
        let lines: Vec<u8> = self.unfinished.drain(..length).collect();
        Ok((length > 0).then(|| String::from_utf8_lossy(&lines).into_owned()))
    }

    pub fn broke_off(&self, cause: &str) -> anyhow::Error {
        let base = &self.admin.base;
        Failure::Unreachable(format!("the admin API at {base} broke off: {cause}")).into()
    }

    async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>> {
        let timeout = self.admin.timeout;
        match tokio::time::timeout(timeout, self.response.chunk()).await {
            Ok(Ok(chunk)) => Ok(chunk.map(Vec::from)),
            Ok(Err(error)) => Err(self.broke_off(&root_cause(error))),
            Err(_) => Err(self.broke_off(&format!("nothing came for {} s", timeout.as_secs()))),
        }
    }
}
