//! Shoppers' calls that share transactions, and between them take one connection to the ledger.

use std::sync::Arc;

use doorbuster_shared::problem::Problem;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};

use crate::error::Result;
use crate::services::batcher::{self, Batcher};

const MAX_BATCH_SIZE: usize = 256;
const MAX_WAITING: usize = 1_024;

pub struct Batched<Request, Answer> {
    batcher: Batcher<(Request, Caller<Answer>)>,
    room: Arc<Semaphore>,
}

struct Caller<Answer> {
    reply: oneshot::Sender<Result<Answer, Problem>>,
    _permit: OwnedSemaphorePermit,
}

impl<Request: Send + 'static, Answer: Send + 'static> Batched<Request, Answer> {
    /// `work` gives an answer for each request, in order. If it fails, all of them hear that.
    pub fn new<F>(work: impl Fn(Vec<Request>) -> F + Clone + Send + 'static) -> Self
    where
        F: Future<Output = Result<Vec<Answer>>> + Send,
    {
        let (batcher, batches) = batcher::new(MAX_BATCH_SIZE, |_| 1);
        batches.start_workers(1, move |batch| {
            let (requests, callers): (Vec<Request>, Vec<Caller<Answer>>) =
                batch.into_iter().unzip();
            let working = work(requests);
            async move {
                let answers: Vec<_> = match working.await {
                    Ok(answers) => answers.into_iter().map(Ok).collect(),
                    Err(error) => {
                        let problem = error.into_problem();
                        callers.iter().map(|_| Err(problem.clone())).collect()
                    }
                };
                for (caller, answer) in callers.into_iter().zip(answers) {
                    // A caller may have stopped waiting.
                    let _ = caller.reply.send(answer);
                }
            }
        });
        let room = Semaphore::new(MAX_WAITING).into();
        Self { batcher, room }
    }

    /// Once it has found room, the request goes on even if its caller does not.
    pub async fn call(&self, request: Request) -> Result<Answer, Problem> {
        let busy = || Problem::busy("the origin has all the calls about mail that it can take");
        let _permit = self.room.clone().try_acquire_owned().map_err(|_| busy())?;
        let (reply, answer) = oneshot::channel();
        self.batcher.push((request, Caller { reply, _permit }));
        answer.await.map_err(|_| busy())?
    }
}
