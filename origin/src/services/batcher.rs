//! The one way that the origin batches: a worker takes whatever is waiting.
//!
//! A lone request waits for nothing, and a crowd shares round trips, because more gathers while a
//! worker is busy. A worker whose next step is busy can go on gathering.

use std::sync::Arc;

use tokio::sync::{Mutex, mpsc};

/// A batch takes jobs until their sizes add up to `max_batch_size`, so its last job can take it
/// past that.
///
/// The batcher has no bound of its own: each job must carry a permit, or its sender must wait.
pub fn new<T>(max_batch_size: usize, size_of: fn(&T) -> usize) -> (Batcher<T>, Batches<T>) {
    let (sender, waiting) = mpsc::unbounded_channel();
    let batches = Batches {
        waiting: Arc::new(Mutex::new(waiting)),
        max_batch_size,
        size_of,
    };
    (Batcher(sender), batches)
}

/// Where jobs go in. Once it is dropped, the workers finish what is waiting and end.
pub struct Batcher<T>(mpsc::UnboundedSender<T>);

impl<T> Batcher<T> {
    /// If the workers have gone, the job is dropped.
    pub fn push(&self, job: T) {
        let _ = self.0.send(job);
    }
}

/// Where batches come out. Each worker has a clone.
pub struct Batches<T> {
    waiting: Arc<Mutex<mpsc::UnboundedReceiver<T>>>,
    max_batch_size: usize,
    size_of: fn(&T) -> usize,
}

impl<T> Clone for Batches<T> {
    fn clone(&self) -> Self {
        Self {
            waiting: self.waiting.clone(),
            ..*self
        }
    }
}

impl<T: Send + 'static> Batches<T> {
    /// Starts `count` workers, each of which takes batch after batch and does `work` on it.
    pub fn start_workers<F: Future<Output = ()> + Send>(
        self,
        count: usize,
        work: impl Fn(Vec<T>) -> F + Clone + Send + 'static,
    ) {
        for _ in 0..count {
            let batches = self.clone();
            let work = work.clone();
            tokio::spawn(async move {
                while let Some(batch) = batches.next().await {
                    work(batch).await;
                }
            });
        }
    }
}

impl<T> Batches<T> {
    /// Waits for one job, and takes those behind it too. `None` once no more can come.
    pub async fn next(&self) -> Option<Vec<T>> {
        let mut waiting = self.waiting.lock().await;
        let mut batch = vec![waiting.recv().await?];
        self.fill(&mut batch, &mut waiting);
        Some(batch)
    }

    /// Adds the jobs that have come since the batch was taken, as far as it has room.
    pub fn top_up(&self, batch: &mut Vec<T>) {
        // A worker that has the lock is waiting for those jobs itself.
        if let Ok(mut waiting) = self.waiting.try_lock() {
            self.fill(batch, &mut waiting);
        }
    }

    /// Adds jobs as they come, until the batch is full or `enough` has ended. It is for a batcher
    /// that has one worker.
    pub async fn gather(&self, batch: &mut Vec<T>, enough: impl Future) {
        let mut waiting = self.waiting.lock().await;
        let until_full = async {
            while self.size(batch) < self.max_batch_size
                && let Some(job) = waiting.recv().await
            {
                batch.push(job);
                self.fill(batch, &mut waiting);
            }
        };
        tokio::select! {
            biased;
            () = until_full => {}
            _ = enough => {}
        }
    }

    fn size(&self, batch: &[T]) -> usize {
        batch.iter().map(self.size_of).sum()
    }

    fn fill(&self, batch: &mut Vec<T>, waiting: &mut mpsc::UnboundedReceiver<T>) {
        let mut size = self.size(batch);
        while size < self.max_batch_size
            && let Ok(job) = waiting.try_recv()
        {
            size += (self.size_of)(&job);
            batch.push(job);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_batch_is_whatever_waits_up_to_its_size() {
        let (batcher, batches) = new(10, |size: &usize| *size);
        batcher.push(1);
        let mut lone = batches.next().await.unwrap();
        assert_eq!(lone, [1]);

        for size in [4, 7, 3, 12, 2] {
            batcher.push(size);
        }
        batches.top_up(&mut lone);
        assert_eq!(lone, [1, 4, 7]);
        assert_eq!(batches.next().await.unwrap(), [3, 12]);

        drop(batcher);
        assert_eq!(batches.next().await.unwrap(), [2]);
        assert_eq!(batches.next().await, None);
    }

    #[tokio::test]
    async fn a_batch_gathers_until_it_is_full_or_has_waited_enough() {
        let (batcher, batches) = new(10, |size: &usize| *size);
        let mut batch = vec![1];
        let push_later = async |sizes: &[usize]| {
            for &size in sizes {
                batcher.push(size);
                tokio::task::yield_now().await;
            }
        };
        batches.gather(&mut batch, push_later(&[2, 3])).await;
        assert_eq!(batch, [1, 2, 3]);

        batches.gather(&mut batch, push_later(&[4, 5])).await;
        assert_eq!(batch, [1, 2, 3, 4]);
    }
}
