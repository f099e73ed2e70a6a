//! The conversation with the driver. It runs passes in the order in which they are asked for, and ends
//! each with one reply that is neither an answer nor a sign of life.

use super::message::{self, Message};
use std::io::{self, BufReader, BufWriter};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::mpsc::{Receiver, Sender, SyncSender, channel, sync_channel};

pub enum Reply {
    /// To the next task.
    Answer(Vec<u8>),
    /// Some task is running.
    Busy,
    Done,
    /// With why the binary gave no answer, the last time that Spark tried it.
    WorkerFailed(String),
    /// With the exception. The application goes on.
    JobFailed(String),
    /// With the exception, after which there is no application.
    Ended(String),
}

/// The driver ends the application when this is dropped, as it is however rgs ends.
pub struct Link {
    requests: BufWriter<UnixStream>,
    /// Where the replies to each pass are to go.
    passes: Sender<SyncSender<Reply>>,
}

impl Link {
    pub fn new(stream: UnixStream) -> io::Result<Self> {
        // On macOS it starts out like its listener.
        stream.set_nonblocking(false)?;
        let replies = BufReader::new(stream.try_clone()?);
        let (passes, waiting) = channel();
        std::thread::Builder::new().spawn(move || deliver(replies, &waiting))?;
        Ok(Self {
            requests: BufWriter::new(stream),
            passes,
        })
    }

    /// The replies are disconnected if the driver has gone.
    pub fn ask(&mut self, job: &[u8], tasks: &[Vec<u8>]) -> Receiver<Reply> {
        let mut fields: Vec<&[u8]> = vec![b"pass", job];
        fields.extend(tasks.iter().map(Vec::as_slice));
        // With no room, the driver waits while an answer is merged.
        let (sender, replies) = sync_channel(0);
        if message::write(&mut self.requests, &fields).is_ok() {
            let _ = self.passes.send(sender);
        }
        replies
    }

    /// Stops the latest pass, if it has not ended. If the driver has gone, the next pass will say so.
    pub fn cancel(&mut self) {
        let _ = message::write(&mut self.requests, &[b"cancel"]);
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        let _ = self.requests.get_ref().shutdown(Shutdown::Both);
    }
}

fn deliver(mut stream: BufReader<UnixStream>, passes: &Receiver<SyncSender<Reply>>) -> Option<()> {
    for pass in passes {
        loop {
            let reply = Reply::of(message::read(&mut stream).ok()?)?;
            let is_last = !matches!(reply, Reply::Answer(_) | Reply::Busy);
            // Nobody listens to the rest of a pass that was cancelled.
            let _ = pass.send(reply);
            if is_last {
                break;
            }
        }
    }
    Some(())
}

impl Reply {
    fn of(message: Message) -> Option<Self> {
        let [word, body] = <[Vec<u8>; 2]>::try_from(message).ok()?;
        let text = |body: &[u8]| String::from_utf8_lossy(body).into_owned();
        Some(match &word[..] {
            b"answer" => Self::Answer(body),
            b"busy" => Self::Busy,
            b"done" => Self::Done,
            b"worker failed" => Self::WorkerFailed(text(&body)),
            b"job failed" => Self::JobFailed(text(&body)),
            b"ended" => Self::Ended(text(&body)),
            _ => return None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_left_of_a_cancelled_pass_does_not_reach_the_next() {
        let (own_end, mut driver) = UnixStream::pair().unwrap();
        let mut link = Link::new(own_end).unwrap();
        drop(link.ask(b"first", &[b"task".to_vec()]));
        link.cancel();
        let replies = link.ask(b"second", &[]);

        let mut request = || message::read(&mut driver).unwrap().concat();
        assert_eq!(request(), b"passfirsttask");
        assert_eq!(request(), b"cancel");
        assert_eq!(request(), b"passsecond");
        for (word, body) in [("answer", "stale"), ("done", ""), ("answer", "fresh")] {
            message::write(&mut driver, &[word.as_bytes(), body.as_bytes()]).unwrap();
        }
        drop(driver);

        assert!(matches!(replies.recv(), Ok(Reply::Answer(bytes)) if bytes == b"fresh"));
        assert!(replies.recv().is_err());
    }
}
