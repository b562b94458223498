"""Simulated models behind `Endpoint`, each with the habits of one real service."""

import json
import re

from tests.support.judges import better, completion, error, reply


def answer_of(asked):
    return json.dumps({"overall": {"reason": "By merit.", "answer": better(asked)}})


def with_usage(response, usage):
    status, body = response
    return status, body | {"usage": usage}


def tokens_sent(asked):
    """A token is a mark, a digit, up to six letters or up to two Chinese characters."""
    return len(re.findall(r"[a-zA-Z]{1,6}|[\u4e00-\u9fff]{1,2}|\S", asked.system + asked.quoted))


def reasoner(service, reasoning):
    """OpenAI counts reasoning within `completion_tokens`. xAI lists it apart, and does not hold it to the limit.

    Gemini holds it to the limit, and shows it only in the total.
    """

    def model(asked):
        is_cut_off = service != "xai" and reasoning + 50 > asked.limit
        visible, thought = (0, asked.limit) if is_cut_off else (50, reasoning)
        usage = {"prompt_tokens": 500, "completion_tokens": visible, "total_tokens": 500 + visible + thought}
        if service == "openai":
            usage["completion_tokens"] += thought
        if service != "gemini":
            usage["completion_tokens_details"] = {"reasoning_tokens": thought}
        model.billed += 2 * 500 + 10 * (visible + thought)
        return with_usage(completion("", finish="length") if is_cut_off else reply(better(asked)), usage)

    model.billed = 0  # In millionths of a dollar, at the prices in `Endpoint.settings`.
    return model


def ollama(window, keeps):
    """A prompt that overflows the window loses its start. Older versions keep a full window, and newer ones half."""

    def model(asked):
        is_cut = tokens_sent(asked) > window
        usage = {"prompt_tokens": keeps if is_cut else tokens_sent(asked), "completion_tokens": 50}
        return with_usage(reply("tie" if is_cut else better(asked)), usage)

    return model


def openai_reasoning_model(asked):
    if "max_tokens" in asked.body:
        advice = "Use 'max_completion_tokens' instead."
        return error(400, f"Unsupported parameter: 'max_tokens' is not supported with this model. {advice}")
    return better(asked)


def model_with_short_replies(asked):
    if asked.limit > 4096:
        return error(400, f"max_tokens is too large: {asked.limit}. This model supports at most 4096 completion tokens")
    return better(asked)


def vllm(asked):
    if tokens_sent(asked) + asked.limit > 8192:
        problem = f"'max_tokens' or 'max_completion_tokens' is too large: {asked.limit}."
        return error(400, f"{problem} This model's maximum context length is 8192 tokens.")
    return better(asked)


def mistral(asked):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": '{"overall": {"answer": "tie"}}'}]}
    answer = answer_of(asked)
    return completion([thinking, {"type": "text", "text": answer[:9]}, {"type": "text", "text": answer[9:]}])


def anthropic(asked):
    """It ignores `response_format`."""
    return completion(f"I have read both.\n\n```json\n{answer_of(asked)}\n```\n\nThe merit decided it.")


def template_opens_thinking(asked):
    return completion(
        f'A draft:\n{{"overall": {{"answer": "tie"}}}}\nNo, one is better.\n</think>\n\n{answer_of(asked)}'
    )


def openrouter_error(code=502, *, in_choice=False):
    """Once the model has started, an error comes under status 200."""
    problem = {"code": code, "message": "Provider returned error"}
    if not in_choice:
        return 200, {"error": problem}
    choice = {"finish_reason": "error", "error": problem, "message": {"role": "assistant", "content": '{"over'}}
    return 200, {"model": "simulated-1", "choices": [choice]}
