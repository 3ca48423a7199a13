//! The protocol's frames: headers that give a length, an empty line, and so many bytes of JSON.

use std::io::{self, BufRead, ErrorKind, Read, Write};

use serde_json::Value;

const LONGEST_HEADER: u64 = 1 << 10;
const LARGEST_MESSAGE: u64 = 256 << 20;

/// `None` at the end of the input. After an error, nobody can tell where the next frame starts.
pub fn read(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let malformed = |why: String| io::Error::new(ErrorKind::InvalidData, why);
    let (mut length, mut has_begun) = (None, false);
    loop {
        let mut line = String::new();
        if input.take(LONGEST_HEADER).read_line(&mut line)? == 0 {
            return if has_begun { Err(ErrorKind::UnexpectedEof.into()) } else { Ok(None) };
        }
        let line = line.trim();
        match line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim())) {
            None if line.is_empty() && has_begun => break,
            None if line.is_empty() => continue,
            Some((name, value)) if name == "content-length" => {
                length = value.parse().ok().filter(|&it| it <= LARGEST_MESSAGE);
            }
            Some((name, _)) if name == "content-type" => {}
            // This also keeps out a web page, which can make a browser send HTTP to a local port.
            _ => return Err(malformed(format!("`{line:.60}` is not one of its headers"))),
        }
        has_begun = true;
    }
    let length = length.ok_or_else(|| malformed("it has no usable Content-Length".into()))?;
    let mut body = Vec::new();
    if (input.take(length).read_to_end(&mut body)? as u64) < length {
        return Err(ErrorKind::UnexpectedEof.into());
    }
    Ok(Some(body))
}

pub fn write(output: &mut dyn Write, message: &Value) -> io::Result<()> {
    let body = message.to_string();
    output.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    output.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_counts_bytes_and_frames_follow_each_other() {
        let mut bytes = Vec::new();
        write(&mut bytes, &"é😀".into()).unwrap();
        bytes.extend(b"content-length:2\r\nContent-Type: application/json\r\n\r\n{}");
        let input = &mut &bytes[..];
        assert_eq!(read(input).unwrap().unwrap(), "\"é😀\"".as_bytes());
        assert_eq!(read(input).unwrap().unwrap(), b"{}");
        assert_eq!(read(input).unwrap(), None);
    }

    #[test]
    fn what_is_no_frame_is_refused() {
        for text in [
            "POST /a: HTTP/1.1\r\nContent-Length: 2\r\n\r\n{}",
            "Content-Length: 18446744073709551615\r\n\r\n",
            "Content-Length: 9\r\n\r\n{}",
            "Content-Length: 9\r\n",
            "Content-Type: text\r\n\r\n",
            "{\"id\": 1}\n",
        ] {
            assert!(read(&mut text.as_bytes()).is_err(), "{text}");
        }
    }
}
