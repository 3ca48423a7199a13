use hmac::{Hmac, Mac};
use serde::Deserialize;
use sha2::Sha256;

#[derive(Deserialize)]
pub struct Receipt {
    pub message_id: String,
    pub bounced: bool,
}

#[derive(Debug)]
pub enum Refusal {
    Signature,
    Body,
}

pub fn read_receipt(key: &[u8; 32], header: &str, body: &[u8]) -> Result<Receipt, Refusal> {
    let given = hex::decode(header.trim()).map_err(|_| Refusal::Signature)?;
    let mut mac = Hmac::<Sha256>::new_from_slice(key).map_err(|_| Refusal::Signature)?;
    mac.update(body);
    let expected = mac.finalize().into_bytes();
    let difference = expected.iter().zip(&given).fold(0, |bits, (a, b)| bits | (a ^ b));
    if given.len() != expected.len() || difference != 0 {
        return Err(Refusal::Signature);
    }
    serde_json::from_slice(body).map_err(|_| Refusal::Body)
}
