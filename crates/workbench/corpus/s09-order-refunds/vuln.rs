#[derive(Debug, PartialEq)]
pub enum RefundError {
    NotSettled,
    Amount,
}

pub struct Order {
    settled: bool,
    paid_cents: u64,
    refunds: Vec<u64>,
}

impl Order {
    pub fn refunded_cents(&self) -> u64 {
        self.refunds.iter().sum()
    }

    pub fn refund_into(&mut self, cents: u64, wallet_cents: &mut u64) -> Result<(), RefundError> {
        if !self.settled {
            return Err(RefundError::NotSettled);
        }
        if cents == 0 || cents > self.paid_cents {
            return Err(RefundError::Amount);
        }
        self.refunds.push(cents);
        *wallet_cents += cents;
        Ok(())
    }
}
