from typing import Literal

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import BaseModel

router = APIRouter(prefix="/staff")


class RoleChange(BaseModel):
    role: Literal["member", "editor", "admin"]


async def signed_in(request: Request):
    user = await request.app.state.users.by_token(request.headers.get("authorization"))
    if user is None:
        raise HTTPException(401)
    return user


async def administrator(user=Depends(signed_in)):
    if user.role != "admin":
        raise HTTPException(403)
    return user


@router.get("/users")
async def list_users(request: Request, actor=Depends(administrator)):
    return await request.app.state.users.summaries()


@router.put("/users/{user_id}/role", status_code=204)
async def change_role(user_id: int, body: RoleChange, request: Request, actor=Depends(signed_in)):
    await request.app.state.users.set_role(user_id, body.role, changed_by=actor.id)
