class LetterStore:
    def __init__(self, db, clinic_id: int):
        self.db = db
        self.clinic_id = clinic_id

    def recent(self):
        return self.db.execute(
            "SELECT * FROM letters WHERE clinic_id = ? ORDER BY id DESC LIMIT 20",
            (self.clinic_id,),
        ).fetchall()

    def get(self, letter_id: int):
        return self.db.execute("SELECT * FROM letters WHERE id = ?", (letter_id,)).fetchone()
