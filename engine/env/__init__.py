"""Reinforcement learning environments. Only the names in `__all__` are public."""

try:
    from fogline.engine.env.actions import action_mask, action_table, decode_action
    from fogline.engine.env.episodes import Reward, score_reward
    from fogline.engine.env.multi_agent import parallel_env
    from fogline.engine.env.observations import encode_view
    from fogline.engine.env.single_agent import gym_env
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"{error}. Install the extra `env`: in Fogline's folder, pip install '.[env]'",
        name=error.name,
    ) from None

__all__ = [
    "Reward",
    "action_mask",
    "action_table",
    "decode_action",
    "encode_view",
    "gym_env",
    "parallel_env",
    "score_reward",
]
