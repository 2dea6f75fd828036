from pydantic import BaseModel


class Settings(BaseModel):
    api_prefix: str = "/api/v1"


settings = Settings()
