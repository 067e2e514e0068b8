"""The only module that talks to the Hugging Face Hub."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import huggingface_hub
from huggingface_hub import errors
from huggingface_hub.utils.tqdm import disable_progress_bars

from offline_eval.errors import InputError, RunError


@dataclass(frozen=True)
class Repository:
    name: str
    revision: str
    files: list[str]


def hide_progress() -> None:
    disable_progress_bars()


def look_up(name: str) -> Repository:
    with _explained(name):
        info = huggingface_hub.model_info(name)
    return Repository(name, str(info.sha), [file.rfilename for file in info.siblings or []])


def download(repository: Repository, files: Sequence[str], into: Path | None = None) -> Path:
    """Fetch into a folder, or else into the Hugging Face cache. Returns the files' root."""
    with _explained(repository.name):
        for file in files:
            path = huggingface_hub.hf_hub_download(
                repository.name, file, revision=repository.revision, local_dir=into
            )
    return Path(path).parents[file.count("/")]


def cached_checkpoint(name: str, revision: str) -> Path | None:
    """The folder of an earlier download, if its weights are still there. Sends no request."""
    config = huggingface_hub.try_to_load_from_cache(name, "config.json", revision=revision)
    if isinstance(config, str) and any(Path(config).parent.glob("*.safetensors")):
        return Path(config).parent
    return None


@contextlib.contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except errors.GatedRepoError:
        raise InputError(
            f"{name} is gated. Accept its terms on huggingface.co, and run `hf auth login`."
        ) from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        # The Hub answers a private repository as it does one that is not there.
        raise InputError(
            f"The Hugging Face Hub has no model {name} that you may see. Check the spelling. "
            "If it is private, run `hf auth login`."
        ) from None
    except Exception as error:  # the client's HTTP library, and so its errors, change by release
        if getattr(getattr(error, "response", None), "status_code", None) == 401:
            raise InputError(
                f"The Hub wants a valid login for {name}. Run `hf auth login`."
            ) from None
        reason = (str(error) or type(error).__name__).splitlines()[0]
        raise RunError(
            f"Cannot fetch {name}: {reason}\nThis command needs the network, and free disk space."
        ) from None
