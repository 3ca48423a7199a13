const mongoose = require("mongoose");

const Board = mongoose.model("Board");
const Card = mongoose.model("Card");

exports.copyCard = async function copyCard(req, res) {
  const { teamId } = req.user;
  const board = await Board.findOne({ _id: req.params.boardId, teamId });
  if (!board) return res.sendStatus(404);

  const source = await Card.findById(String(req.body.cardId));
  if (!source) return res.sendStatus(404);

  const card = await Card.create({
    teamId,
    boardId: board.id,
    title: source.title,
    description: source.description,
    position: await Card.countDocuments({ boardId: board.id, teamId }),
  });
  res.status(201).json(card);
};
